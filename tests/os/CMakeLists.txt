hangsight_test(os LABEL integration USES hangsight_os)
