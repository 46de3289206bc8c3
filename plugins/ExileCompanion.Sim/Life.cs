namespace Sample.PoEMemory.Components;

public class Life
{
    public int CurHP => 70;
}
