using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Text;

namespace Gamewarden.Core;

/// <summary>Nothing is sent to, or taken from, a port before it has proved to be the hub. See crates/link/src/loopback.rs.</summary>
public static class Handshake
{
    private const int Digits = 64;

    public static async Task<Stream> ConnectAsync(Door door, CancellationToken cancellation)
    {
        var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        using var patience = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        try
        {
            // Windows takes seconds to give up on a closed port.
            patience.CancelAfter(400);
            await socket.ConnectAsync(IPAddress.Loopback, door.Port, patience.Token);
            patience.CancelAfter(5000);
            var stream = new NetworkStream(socket, ownsSocket: true);
            var (ours, reply) = (RandomNumberGenerator.GetHexString(Digits), new byte[(2 * Digits) + 1]);
            await stream.WriteAsync(Encoding.ASCII.GetBytes($"{ours}\n"), patience.Token);
            await stream.ReadExactlyAsync(reply, patience.Token);
            var nonces = $"{ours} {Encoding.ASCII.GetString(reply, 0, Digits)}";
            var expected = Encoding.ASCII.GetBytes(Sign(door.Token, $"hub {nonces}"));
            if (!CryptographicOperations.FixedTimeEquals(expected, reply.AsSpan(Digits, Digits)))
            {
                throw new IOException($"The program on port {door.Port} is not your hub.");
            }
            await stream.WriteAsync(Encoding.ASCII.GetBytes($"{Sign(door.Token, $"client {nonces}")}\n"), patience.Token);
            return stream;
        }
        catch
        {
            socket.Dispose();
            throw;
        }
    }

    public static string Sign(string key, string text) =>
        Convert.ToHexStringLower(HMACSHA256.HashData(Encoding.UTF8.GetBytes(key), Encoding.UTF8.GetBytes(text)));
}
