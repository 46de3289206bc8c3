namespace Gamewarden.Core;

/// <summary>An error as the link carries it: a code that programs rely on, the cause, and the next step.</summary>
public sealed class Refusal(string code, string message, string? hint = null) : Exception(message)
{
    public const string OutcomeUnknown = "outcome_unknown";

    public string Code { get; } = code;
    public string? Hint { get; } = hint;
    public string Words => $"{Message} {Hint}".TrimEnd();

    /// <summary>The reason is DalamudMCP's word for it.</summary>
    public static Refusal NotFound(string reason, string message, string? hint = null) =>
        new("not_found", $"{message} ({reason}).", hint);

    public static Refusal Failed(string reason, string message, string? hint = null) =>
        new("failed", $"{message} ({reason}).", hint);

    public static Refusal Conflict(string reason, string message, string? hint = null) =>
        new("conflict", $"{message} ({reason}).", hint);

    public static Refusal Invalid(string message) => new("invalid_arguments", message);
}
