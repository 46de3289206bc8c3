using System.Numerics;
using System.Text.Json;
using Gamewarden.Core;

namespace Gamewarden.Sim;

/// <summary>vnavmesh and Lifestream, behind their real gates' names and types.</summary>
internal sealed class Helpers(Scene scene, SimIpc ipc)
{
    private const int PathfindingFrames = 12;

    private (Vector3 Goal, float Range)? walk;
    private bool isFinding;
    private int trip;
    private bool isTravelling;

    public void LoadVnavmesh()
    {
        ipc.Gates["vnavmesh.Nav.IsReady"] = () => scene.Peek<bool?>("noMesh") != true;
        ipc.Gates["vnavmesh.Query.Mesh.PointOnFloor"] = (Vector3 point, bool _, float _) => (Vector3?)(point with { Y = 0 });
        ipc.Gates["vnavmesh.SimpleMove.PathfindAndMoveTo"] = (Vector3 goal, bool _) => Find(goal, 0);
        ipc.Gates["vnavmesh.SimpleMove.PathfindAndMoveCloseTo"] = (Vector3 goal, bool _, float range) => Find(goal, range);
        ipc.Gates["vnavmesh.SimpleMove.PathfindInProgress"] = () => isFinding;
        ipc.Gates["vnavmesh.Path.IsRunning"] = () => walk is not null;
        // As the real one, it does not end a search that is under way.
        ipc.Gates["vnavmesh.Path.Stop"] = void () => walk = null;
    }

    public void LoadLifestream()
    {
        ipc.Gates["Lifestream.IsBusy"] = () => isTravelling;
        ipc.Gates["Lifestream.Abort"] = void () => (isTravelling, trip) = (false, trip + 1);
        // As the real one, it accepts any name.
        ipc.Gates["Lifestream.AethernetTeleport"] = (string stop) => !isTravelling && (Travel(stop) | true);
        ipc.Gates["Lifestream.EnqueueInnShortcut"] = void (int? _) => Travel("inn");
        ipc.Gates["Lifestream.EnqueuePropertyShortcut"] = void (int type, int? mode) => Travel($"property {type} {mode}".TrimEnd());
        foreach (var gate in new[] { "HasPrivateHouse", "HasFreeCompanyHouse", "HasApartment" })
        {
            ipc.Gates[$"Lifestream.{gate}"] = () => scene.Peek<bool?>(gate);
        }
    }

    public void Tick()
    {
        if (walk is not var (goal, range) || scene.Peek<JsonElement?>("state/player") is null)
        {
            return;
        }
        var here = (Vector3)scene.Peek<Position>("state/player/position");
        var (left, speed) = (Vector3.Distance(here, goal), scene.Peek<float?>("speed") ?? 1);
        if (left <= Math.Max(range, 0.01f) || left < scene.Peek<float?>("blockedAt"))
        {
            walk = null;
            return;
        }
        scene.Set("state/player/position", (Position)Vector3.Lerp(here, goal, Math.Min(1, speed / left)));
    }

    private bool Find(Vector3 goal, float range)
    {
        if (isFinding || !scene.Do($"walk {goal.X} {goal.Z}"))
        {
            return false;
        }
        isFinding = true;
        scene.After(PathfindingFrames, () => (isFinding, walk) = (false, (goal, range)));
        return true;
    }

    /// <summary>A test lists under "trips" what each one changes.</summary>
    private bool Travel(string goal)
    {
        if (scene.Peek<JsonElement?>($"trips/{goal}") is not { } changes || !scene.Do($"travel {goal}"))
        {
            return false;
        }
        var own = ++trip;
        isTravelling = true;
        scene.After(30, () =>
        {
            scene.SetAll(own == trip ? changes : null);
            isTravelling = false;
        });
        return true;
    }
}
