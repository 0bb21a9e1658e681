target_sources(kith_core PRIVATE
    blocks.c check.c choose.c duplicates.c found.c index.c inverted.c merge.c queue.c results.c
    rows.c ruler.c scan.c search.c segment.c sparse.c splits.c
    filter/build.c filter/directions.c filter/embedding.c filter/projection.c filter/seekers.c
    filter/views.c filter/walk.c
    kdtree/build.c kdtree/walk.c
    lsh/calibrate.c lsh/engine.c lsh/search.c lsh/tables.c
    metrics/cosine.c metrics/haversine.c metrics/minkowski.c metrics/norms.c)
