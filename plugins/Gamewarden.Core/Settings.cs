namespace Gamewarden.Core;

/// <summary>What belongs to this game. The policy is the hub's.</summary>
public sealed class Settings
{
    public static readonly string[] BellLocations = ["lifestream", "inn", "fc", "home", "apartment"];

    /// <summary>It is kept, so that no reload releases it.</summary>
    public bool IsStopped { get; set; }

    public string BellLocation { get; set; } = BellLocations[0];
    public int HttpPort { get; set; } = 38473;
}
