# A user's project: test_install.py copies it out of the checkout, with examples/iris.c.
cmake_minimum_required(VERSION 3.21)
project(iris C)

find_package(kith REQUIRED)

add_executable(iris_shared iris.c)
target_link_libraries(iris_shared PRIVATE kith::kith)

add_executable(iris_static iris.c)
target_link_libraries(iris_static PRIVATE kith::kith_static)
