using System.Numerics;

namespace Sample;

/// <summary>Also assembly metadata with each kind of member, for the tests of the API look-up.</summary>
public class Game
{
    public Player Player { get; } = new();
    public Chain Chain => new();
    public Tree Tree => new();
}

public abstract class Remote<T>
{
    public long Address => 0x1234;

    protected virtual bool TryRead<TKey>(TKey key, out T? value, int[,]? grid = null) => (value = default) is not null;
}

public class Player : Remote<string>
{
    public Vector2 Pos = new(1.5f, float.NaN);

    public event Action<int?>? Moved
    {
        add { }
        remove { }
    }

    public enum Stance { Standing, Running }

    public Stance State { get; set; } = Stance.Running;

    [Obsolete("Use Pos.")]
    public float X => Pos.X;

    public Player Self => this;
    public string Story => new('é', 5000);
    public nint Handle => 0x1234;
    public Dictionary<string, long> Components => new() { ["Life"] = 0x1F4_5678_9AB0 };
    public int Broken => throw new InvalidOperationException();
    public IEnumerable<int> Endless => Enumerable.InfiniteSequence(0, 1);
    public IEnumerable<int> Failing => Enumerable.Range(0, 5).Select(it => 2 / (2 - it));

    internal int Hidden => 0;

    public T GetComponent<T>()
        where T : new() => new();
}

public class Chain
{
    public Chain Next => new();
}

public class Tree
{
    public IEnumerable<Tree> Branches => Enumerable.Range(0, 90).Select(_ => new Tree());
}
