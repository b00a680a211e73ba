hangsight_test(verdicts LABEL unit SOURCES stalls_test.cpp failures_test.cpp USES hangsight_core)
hangsight_test(verdicts_model LABEL property SOURCES model_test.cpp shapes_test.cpp USES hangsight_core)
