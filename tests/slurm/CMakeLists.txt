hangsight_test(step_file LABEL unit USES hangsight_node)
