using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Colors;
using Dalamud.Interface.ImGuiNotification;
using Dalamud.Interface.Utility.Raii;
using Dalamud.Interface.Windowing;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

public sealed class MainWindow : Window
{
    private readonly Agent agent;
    private readonly Services services;
    private readonly (string Name, Action Draw)[] tabs;
    private string? wantedTab;

    public MainWindow(Agent agent, Services services, Game game)
        : base("Gamewarden")
    {
        (this.agent, this.services) = (agent, services);
        SizeConstraints = new() { MinimumSize = new(520, 360) };
        tabs =
        [
            ("Status", new StatusTab(agent, services).Draw),
            ("Approvals", () => ApprovalsTab.Draw(agent.Desk)),
            ("Policy", new PolicyTab(agent.Desk).Draw),
            ("Plugins", new PluginsTab(agent, game).Draw),
            ("Jobs", () => JobsTab.Draw(agent.Desk)),
        ];
        agent.Desk.RequestArrived += () => Show("Approvals");
        agent.Host.ReviewWanted += Announce;
    }

    public override void OnOpen()
    {
        agent.Desk.IsShown = true;
        _ = agent.Desk.RefreshAsync();
    }

    public override void OnClose() => agent.Desk.IsShown = false;

    public override void Draw()
    {
        var isStopped = agent.Brake.IsPressed;
        using (ImRaii.PushColor(ImGuiCol.Button, isStopped ? ImGuiColors.DalamudGrey3 : ImGuiColors.DPSRed))
        {
            if (ImGui.Button(isStopped ? "Release" : "Stop"))
            {
                agent.Brake.Set(!isStopped);
            }
        }
        ImGui.SameLine();
        Ui.Text(isStopped ? "Stopped. Nothing acts until you release it." : "Ends whatever is acting, and refuses more.");
        Ui.Problem(agent.Desk.State is { } state ? state.Fault?.Message ?? agent.Desk.Problem : agent.LinkProblem);
        using var bar = ImRaii.TabBar("tabs");
        var wanted = Interlocked.Exchange(ref wantedTab, null);
        foreach (var (name, draw) in bar ? tabs : [])
        {
            using var tab = ImRaii.TabItem(name, name == wanted ? ImGuiTabItemFlags.SetSelected : ImGuiTabItemFlags.None);
            if (tab)
            {
                using var scrolling = ImRaii.Child(name);
                draw();
            }
        }
    }

    private void Show(string tab) => services.Framework.RunOnFrameworkThread(() =>
    {
        (IsOpen, wantedTab) = (true, tab);
        Dalamud.Utility.Util.FlashWindow();
    });

    private void Announce(Guest guest, Card card)
    {
        var capabilities = string.Join(", ", card.Capabilities.Select(it => it.Title.ToLowerInvariant()));
        var shown = services.Notifications.AddNotification(new Notification
        {
            Title = "Gamewarden",
            Content = $"{guest.Title} wants to register {card.Tools.Length} tools, which may: {capabilities}.",
            InitialDuration = TimeSpan.FromMinutes(1),
            Minimized = false,
        });
        shown.DrawActions += _ =>
        {
            Choice("Enable", () => agent.Desk.RuleAsync(card.Name, "enable", card.Fingerprint));
            Choice("Keep disabled", () => agent.Desk.RuleAsync(card.Name, "disable"));
            Choice("Review", () => Task.Run(() => Show("Plugins")));
        };

        void Choice(string label, Func<Task> choose) => Ui.Button(label, () =>
        {
            shown.DismissNow();
            return choose();
        });
    }
}
