add_library(store_samples STATIC samples.cpp)
target_link_libraries(store_samples PUBLIC hangsight_store)

hangsight_test(store LABEL integration SOURCES store_test.cpp USES store_samples)
