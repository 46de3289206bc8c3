// For tests: the companion's writer on awkward objects, and an archive as .NET writes one.
using System.Formats.Tar;
using GamewardenCompanion;

if (args is ["tar", var folder, var archive])
{
    TarFile.CreateFromDirectory(folder, archive, includeBaseDirectory: false);
}
else
{
    new Reports(args[1], "", args.ElementAtOrDefault(3) ?? "").WriteSnapshot(new Sample.Game(), args[2], new());
}
