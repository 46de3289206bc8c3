using System.Numerics;
using System.Text.Json.Serialization;

namespace Gamewarden.Core;

// What the primitives answer with. The other end is in crates/xiv.

public sealed record Ref(uint Id, string Name);

public readonly record struct Position(float X, float Y, float Z)
{
    public static implicit operator Position(Vector3 vector) => new(vector.X, vector.Y, vector.Z);

    public static implicit operator Vector3(Position position) => new(position.X, position.Y, position.Z);
}

public sealed record GameState(
    Player? Player, Territory Territory, string? House, uint MapId, uint Instance, string Language, string[] Conditions,
    bool IsDutyStarted, bool IsDutyComplete, bool IsPvP, bool IsGPosing, bool IsIdle, Entity? Target, Entity? SoftTarget);

public sealed record Player(
    string Name, Id ContentId, Id ObjectId, Ref HomeWorld, Ref CurrentWorld, Ref Job, int Level, Position Position);

public sealed record Territory(uint Id, string Name, string Region, string Zone, uint IntendedUse, Ref? ContentFinderCondition);

public sealed record Entity(
    Id GameObjectId, uint EntityId, uint DataId, string Name, string ObjectKind, bool IsTargetable, bool IsDead,
    float X, float Y, float Z, float HitboxRadius, bool IsCasting = false, uint? CastActionType = null,
    uint? CastActionId = null, Id? CastTargetObjectId = null, float? CurrentCastTime = null, float? TotalCastTime = null);

public sealed record Party(Id PartyId, bool IsAlliance, Member[] Members);

public sealed record Member(
    int Index, bool IsLeader, Id ContentId, Id ObjectId, string Name, uint WorldId, uint ClassJobId, int Level,
    uint CurrentHp, uint MaxHp, uint CurrentMp, uint MaxMp, float X, float Y, float Z);

public sealed record Container(string Name, int Slots, Item[] Items);

public sealed record Item(
    string Container, uint Slot, uint ItemId, uint BaseItemId, string Name, int Quantity, bool IsHq, uint Condition,
    uint SpiritbondOrCollectability, uint GlamourId);

public sealed record Fate(
    uint FateId, string Name, string State, int Level, int MaxLevel, int ProgressPercent, long? TimeRemainingSeconds,
    bool HasBonus, Position Position, string Objective, string Description);

public sealed record Quests(Quest[] Accepted, Quest[] Available, LinkMarker[] Links);

public sealed record Quest(uint Id, string Name, int Level, string Kind, int Sequence, bool IsTracked, Marker[] Markers);

public sealed record Marker(
    uint ObjectiveId, uint IssuerDataId, uint MapId, uint TerritoryTypeId, uint PlaceNameZoneId, uint PlaceNameId,
    int RecommendedLevel, float Radius, Position Position, string Label);

public sealed record LinkMarker(
    string Scope, uint QuestId, string TooltipText, int RecommendedLevel, uint IconId, uint LevelId, uint SourceMapId,
    uint TargetMapId);

public sealed record NamedQuest(uint Id, string Name, int Level);

public sealed record NamedAction(uint Id, string Name, bool IsPlayers);

public sealed record ActionStatus(string Name, uint AdjustedId, uint Code);

public sealed record ActionOrder(string Type, uint Id, Id Target, string Mode, uint ExtraParam, uint ComboRouteId, string CorrelationId);

public sealed record Aetheryte(uint Id, byte SubIndex, string Name, Ref Territory, uint Cost);

public sealed record Addon(string AddonName, bool IsReady, bool IsVisible);

public sealed record Node(
    uint NodeId, string NodeType, bool Visible, float X, float Y, int Width, int Height, string? Text, Node[] Children);

public sealed record AddonValue(int Index, string RawValue, string DecodedValue);

public sealed record MenuEntry(int Index, string Label);

public sealed record InputOrder(string Addon, string Kind, int Id, bool Auxiliary, string State);

public sealed record EventOrder(string Addon, string Kind, int? Param, int? CollisionIndex, uint? NodeId, uint[] Within);

public sealed record PluginInfo(string InternalName, string Name, string Version, bool IsLoaded, bool IsDev)
{
    [JsonExtensionData]
    public Dictionary<string, object> Details { get; init; } = [];
}

public sealed record Package(string Name, string Version, string Repository, string SourceUrl);

/// <summary>It names a plugin and what to do, and never an address.</summary>
public sealed record PluginOrder(string Name, string Action, string? Version, bool UseTesting);

public sealed record Picture(int Width, int Height, byte[] Png);

public sealed record Field(string Name, string Type);

public sealed record SheetHeader(int RowCount, bool Typed, Field[] Fields);

/// <summary>A place in the game's data. Its height may not be known.</summary>
public sealed record Place(string Name, Ref Territory, uint MapId, Position Position, bool HasHeight, uint? AetheryteId, string? Shard);

/// <summary>What turns a map's coordinates into the world's.</summary>
public sealed record Map(uint Id, Ref Territory, int SizeFactor, int OffsetX, int OffsetY);

public sealed record Flag(uint TerritoryId, uint MapId, Position Position);

public sealed record Kin(string Name, uint[] DataIds);

/// <summary>All that is compared each frame.</summary>
public readonly record struct Pulse(
    Id ContentId, uint TerritoryId, uint ClassJobId, Id TargetId, Id SoftTargetId, uint CastActionId, UInt128 Conditions);

/// <summary>What is compared twice a second.</summary>
public readonly record struct Totals(int PartyHash, int OccupiedSlots, long TotalQuantity);

/// <summary>What another plugin's tool could cost.</summary>
public sealed record Holdings(Id ContentId, uint TerritoryId, uint WorldId, long Gil, Dictionary<uint, long> Currencies, long Items);
