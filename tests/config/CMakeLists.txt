hangsight_test(config LABEL unit USES hangsight_config)
