"""For drivers of harnesses whose first turns do not wait for MCP servers to start."""

from tests.rig.waiting import eventually


class LateTools:
    def wait_for_tools(self, session):
        """Take turns until the model is offered AxiOwl's tools. Call it before scripting one."""

        def axiowl_is_offered():
            self.run_turn(session)
            return any("axiowl" in tool for tool in self.model.last_request(session.id).tools)

        eventually(axiowl_is_offered, "AxiOwl's tools")
