hangsight_test(watch LABEL property USES hangsight_core)
