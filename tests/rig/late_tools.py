"""For drivers of harnesses whose first turns do not wait for MCP servers to start."""

from tests.rig.waiting import eventually


class LateTools:
    tool_search = ()
    """The steps by which its model finds the tools of a server that started late."""

    def wait_for_tools(self, session):
        """Take turns until the model is offered AxiOwl's tools. Call it before scripting one."""

        def is_offered():
            return any("axiowl" in tool for tool in self.model.last_request(session.id).tools)

        def is_offered_in_a_new_turn():
            self.run_turn(session, *self.tool_search)
            return is_offered()

        if not is_offered():
            eventually(is_offered_in_a_new_turn, "AxiOwl's tools")
