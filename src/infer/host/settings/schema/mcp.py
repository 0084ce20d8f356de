"""MCP servers. Those in mcp.json have a reader of their own."""

from infer.host.settings.schema.setting import Setting

SERVER = (
    Setting("name", str, "", "What its tools' names begin with."),
    Setting("enabled", bool, True, "Whether it is offered without being named."),
    Setting("description", str, "", "Its line in the model's list of kits."),
    Setting("timeout", float, 0, "Seconds for one call. Default: `mcp.timeout`."),
    Setting("include_tools", list, [], "Patterns for the only tools to offer."),
    Setting("exclude_tools", list, [], "Patterns for tools to leave out."),
    Setting("type", str, "", "stdio, sse or http. Default: whichever fits."),
    Setting("url", str, "", "Its address, in place of the next four."),
    Setting("scheme", str, "http", "http or https."),
    Setting("host", str, "localhost", "Its host."),
    Setting("port", int, 0, "Its port."),
    Setting("path", str, "/mcp", "Its path."),
    Setting("headers", dict, {}, "HTTP headers.", secret=True),
    Setting("command", list, [], "The program to run, or the container's command."),
    Setting("args", list, [], "Its arguments."),
    Setting("env", dict, {}, "Its variables."),
    Setting("oci", str, "", "An image to run with docker."),
    Setting("run", bool, True, "Whether infer runs that image."),
    Setting("ports", list, [], "The container's ports, as HOST:CONTAINER."),
    Setting("volumes", list, [], "The container's volumes."),
    Setting("entrypoint", list, [], "The container's entry point."),
    Setting("startup_timeout", float, 0, "Seconds for it to start. Default: `mcp.connection_timeout`."),
    Setting("health_cmd", str, "", "Not used: a server is ready when it answers."),
)
SETTINGS = [
    Setting("mcp.servers", list, [], "MCP servers, besides those in mcp.json.", fields=SERVER),
    Setting("mcp.enabled", bool, True, "Whether those under `mcp.servers` are offered without being named."),
    Setting("mcp.config", str, "", "A file of servers to read in place of ~/.infer/mcp.json."),
    Setting("mcp.use", list, [], "Servers to switch on and load from the start."),
    Setting("mcp.timeout", float, 60, "Seconds for one call."),
    Setting("mcp.connection_timeout", float, 30, "Seconds for a server to start and answer."),
    Setting("mcp.discovery_timeout", float, 30, "Seconds for a server to list its tools."),
    Setting("mcp.max_output_tokens", int, 10_000, "A longer result loses its middle."),
]
