hangsight_test(notation LABEL property USES hangsight_core)
