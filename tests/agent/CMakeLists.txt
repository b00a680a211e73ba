hangsight_test(agent LABEL integration USES hangsight_agent)
