namespace Gamewarden.Core;

/// <summary>The stop button. It works inside the game, with or without a hub, and no order of the hub releases it.</summary>
public sealed class Brake(Game game, Settings settings, Action changed)
{
    /// <summary>vnavmesh starts to walk a few frames after it has found a path.</summary>
    private const int FramesOfDoubt = 10;

    /// <summary>No cast of ours is older.</summary>
    private const long CastMilliseconds = 15_000;

    private CancellationTokenSource pressed = new();
    private long? lastAct;
    private volatile int haltingFrames;
    private volatile bool isClosing;
    private volatile bool isHaltDue;

    /// <summary>Raised on the framework thread before an order of the hub that could move the character or cost something.</summary>
    public event Action? Acting;

    public bool IsPressed => settings.IsStopped;

    public bool HasActed => lastAct is not null;

    /// <summary>Another plugin's tool that is moving the character.</summary>
    public string? Mover { get; set; }

    /// <summary>Cancelled by the next press.</summary>
    public CancellationToken Pressing => pressed.Token;

    public void Set(bool isPressed)
    {
        settings.IsStopped = isPressed;
        isHaltDue |= isPressed;
        if (isPressed)
        {
            _ = Interlocked.Exchange(ref pressed, new()).CancelAsync();
        }
        changed();
    }

    public void Check()
    {
        if (IsPressed)
        {
            throw new Refusal("denied", "The player has pressed Stop in the game (stopped).", "Only they can release it, in /gamewarden.");
        }
    }

    /// <summary>A walk that is still being planned would start after we have gone, so frames must go on until this ends.</summary>
    public async Task CloseAsync()
    {
        (isClosing, haltingFrames) = (true, HasActed ? FramesOfDoubt : 0);
        for (var waits = 0; haltingFrames > 0 && waits < 250; waits++)
        {
            await Task.Delay(20);
        }
    }

    public void NoteAct()
    {
        if (isClosing)
        {
            throw new Refusal("unreachable", "The plugin is unloading, so nothing was done.", "Try again once it is back.");
        }
        (lastAct, haltingFrames) = (Environment.TickCount64, 0);
        Acting?.Invoke();
    }

    /// <summary>Ends any walk and any trip. For the framework thread.</summary>
    public void Halt()
    {
        haltingFrames = FramesOfDoubt;
        Try("Lifestream.Abort");
        Try("vnavmesh.Path.Stop");
    }

    public void Tick()
    {
        if (isHaltDue)
        {
            isHaltDue = false;
            var isTravelling = Try("Lifestream.IsBusy") == "true";
            Halt();
            if (isTravelling || Environment.TickCount64 - lastAct < CastMilliseconds)
            {
                game.Hands.CancelCast();
            }
        }
        else if (haltingFrames > 0)
        {
            haltingFrames = Try("vnavmesh.SimpleMove.PathfindInProgress") == "true" ? FramesOfDoubt : haltingFrames - 1;
            Try("vnavmesh.Path.Stop");
        }
    }

    /// <summary>A helper may be missing, or not ready just after a change of zone.</summary>
    private string? Try(string gate)
    {
        try
        {
            return game.Ipc.Exists(gate) ? game.Ipc.Invoke(gate) : null;
        }
        catch (Refusal)
        {
            return null;
        }
    }
}
