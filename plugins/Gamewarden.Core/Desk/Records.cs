using System.Text.Json;

namespace Gamewarden.Core;

// What the hub's console answers with. The dashboard has the same in crates/dashboard/page/hub.js.

public sealed record Fault(string Message, string? Hint);

public sealed record Pending(
    string Id, string Caller, string? Client, string Tool, string Title, string Capability, string Risk, JsonElement Arguments,
    string[] Preview, bool MidRun, string[] Choices);

public sealed record Grant(string Id, string Caller, string Tool);

public sealed record Approvals(Pending[] Requests, Pending[] Unused, Grant[] Sessions);

public sealed record HubState(
    string Version, Approvals Desk, string? Endpoint, Fault? Fault, string PolicyVersion, string ProvidersVersion, string JobsVersion,
    string ActivityVersion);

public sealed record Rule(string Name, Dictionary<string, JsonElement> Settings, string[] Keys);

public sealed record ToolPolicy(string Tool, string Title, string Toolset, string Capability, string Mode, string Because, string Risk);

public sealed record Policy(Dictionary<string, bool> Switches, Rule[] Rules, ToolPolicy[] Tools);

public sealed record ToolCard(string Name, string Description, JsonElement InputSchema, string[] Capabilities, string Mode, string Rule, string? OwnMode);

public sealed record CapabilityCard(string Id, string Title, string Risk, string Mode, string Rule, string? OwnMode);

public sealed record Card(
    string Name, string State, bool Connected, string? Suspension, string[] Changes, string Fingerprint, ToolCard[] Tools,
    CapabilityCard[] Capabilities, string[] LoggedAs)
{
    public bool NeedsReview => State is "undecided" or "awaiting_consent";
}

public sealed record JobStep(string Id, string Tool, string State, string? Error);

public sealed record Job(string Id, string Name, string State, string? Reason, string Progress, JobStep? CurrentStep);

public sealed record Activity(long Id, DateTime Time, string Kind, string Caller, string Tool, string Preview, string Decision, string Outcome, string Note);
