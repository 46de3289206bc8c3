// A simulated game for the tests in e2e/: Gamewarden.Sim HOME INSTANCE [BINARY]
// Each line in is [command, argument, …], and each line out its answer.
using System.Text.Json;
using Gamewarden.Core;
using Gamewarden.Sim;

var simulator = new Simulator(new(args[0], args.ElementAtOrDefault(2)), args[1]);
new Thread(() =>
{
    while (Console.ReadLine() is { } line)
    {
        try
        {
            var words = JsonElement.Parse(line).As<JsonElement[]>();
            Console.WriteLine(Json.Write(new { value = simulator.ObeyAsync(words[0].GetString()!, words[1..]).GetAwaiter().GetResult() }));
        }
        catch (Exception error)
        {
            Console.WriteLine(Json.Write(new { error = error.ToString() }));
        }
    }
    Environment.Exit(0);
}).Start();
simulator.RunFrames();
