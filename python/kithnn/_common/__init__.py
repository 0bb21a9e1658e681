"""What the drop-in classes, the table estimators and `Index` share."""
