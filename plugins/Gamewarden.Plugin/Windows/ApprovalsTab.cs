using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Utility.Raii;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

internal static class ApprovalsTab
{
    private static readonly Dictionary<string, string> Labels = new()
    {
        ["once"] = "Approve once",
        ["session"] = "Approve for this session",
        ["always"] = "Always allow",
        ["decline"] = "Decline",
    };

    public static void Draw(Desk desk)
    {
        var approvals = desk.State?.Desk ?? new([], [], []);
        Ui.Note(approvals.Requests is [] ? "Nothing waits for you." : null);
        foreach (var request in approvals.Requests)
        {
            using var id = ImRaii.PushId(request.Id);
            Ui.Text($"{request.Title} ({request.Tool}){(request.MidRun ? ", halfway through" : "")}");
            Ui.Problem(request.Risk is "unsafe" or "critical" ? $"This is {request.Risk}." : null);
            Ui.Text(string.Join('\n', request.Preview));
            Ui.Note($"From: {request.Caller}{(request.Client is null ? "" : $", which calls itself {request.Client}")}");
            Ui.Note(Desk.Exact(request.Arguments));
            using (ImRaii.Disabled(!desk.IsSettled))
            {
                Array.ForEach(request.Choices, choice => Ui.Button(Labels[choice], () => desk.AnswerAsync(request.Id, choice)));
            }
            ImGui.NewLine();
            ImGui.Separator();
        }
        var grants = approvals.Unused.Select(it => (it.Id, Text: $"Approved, and not yet used: {it.Title}"))
            .Concat(approvals.Sessions.Select(it => (it.Id, Text: $"For this session: {it.Tool}, to {it.Caller}")));
        foreach (var (id, text) in grants)
        {
            Ui.Button($"Revoke##{id}", () => desk.RevokeAsync(id));
            Ui.Text(text);
        }
    }
}
