using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Textures;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

/// <summary>Copies the game's own back buffer, so no other window of the desktop can get into a picture.</summary>
public sealed class Camera(Services services) : ICamera
{
    public async Task<Picture> CaptureAsync(bool withOverlay, int maxWidth, int maxHeight, CancellationToken cancellation)
    {
        var viewport = await services.Framework.RunOnFrameworkThread(() => ImGui.GetMainViewport().ID);
        var wanted = new ImGuiViewportTextureArgs { ViewportId = viewport, TakeBeforeImGuiRender = !withOverlay };
        using var whole = await services.Textures.CreateFromImGuiViewportAsync(wanted, cancellationToken: cancellation);
        var scale = Math.Min(1, Math.Min((double)maxWidth / whole.Width, (double)maxHeight / whole.Height));
        var size = new TextureModificationArgs { NewWidth = (int)(whole.Width * scale), NewHeight = (int)(whole.Height * scale), MakeOpaque = true };
        using var fitted = await services.Textures.CreateFromExistingTextureAsync(whole, size, leaveWrapOpen: true, cancellationToken: cancellation);
        var png = services.Readback.GetSupportedImageEncoderInfos().First(it => it.MimeTypes.Contains("image/png"));
        using var bytes = new MemoryStream();
        await services.Readback.SaveToStreamAsync(
            fitted, png.ContainerGuid, bytes, leaveWrapOpen: true, leaveStreamOpen: true, cancellationToken: cancellation);
        return new(fitted.Width, fitted.Height, bytes.ToArray());
    }
}
