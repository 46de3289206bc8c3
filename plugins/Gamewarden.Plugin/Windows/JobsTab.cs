using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Utility.Raii;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

internal static class JobsTab
{
    public static void Draw(Desk desk)
    {
        Ui.Note(desk.Jobs is [] ? "No jobs." : null);
        foreach (var job in desk.Jobs)
        {
            using var id = ImRaii.PushId(job.Id);
            var isOver = job.State is "completed" or "cancelled";
            var isStuck = !isOver && job.CurrentStep?.State is "failed" or "unknown";
            Ui.Text($"{job.Name}: {job.State}, {job.Progress} steps");
            Ui.Note(isOver ? null : $"{job.CurrentStep?.Tool} {job.Reason}");
            Ui.Problem(isStuck ? job.CurrentStep?.Error : null);
            Ui.Button("Pause", () => desk.SteerAsync(job.Id, "pause"), job.State is "running" or "queued");
            Ui.Button("Resume", () => desk.SteerAsync(job.Id, "resume"), job.State == "paused" && !isStuck);
            Ui.Button("Run it again", () => desk.RepairAsync(job, "retry"), isStuck);
            Ui.Button("Skip", () => desk.RepairAsync(job, "skip"), isStuck);
            Ui.Button("Cancel", () => desk.SteerAsync(job.Id, "cancel"), !isOver);
            ImGui.NewLine();
            ImGui.Separator();
        }
    }
}
