# Installs Gamewarden for this user, in the folder that the FFXIV plugin uses too.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

$address = '@DOWNLOADS@/gamewarden-win32-x64.zip'
$folder = Join-Path $HOME '.gamewarden\bin'
$program = Join-Path $folder 'gamewarden.exe'
$draft = New-Item -ItemType Directory -Force (Join-Path $folder (New-Guid))
try {
    Invoke-WebRequest -UseBasicParsing $address -OutFile "$draft\download.zip"
    Invoke-WebRequest -UseBasicParsing "$address.sha256" -OutFile "$draft\sum"
    if ((Get-FileHash "$draft\download.zip").Hash -ne (Get-Content "$draft\sum")) { throw 'The download is damaged. Try again.' }
    Expand-Archive "$draft\download.zip" $draft
    # Windows lets a program that runs be renamed, but not overwritten.
    if (Test-Path $program) { Move-Item $program "$program.$(New-Guid).old" }
    Move-Item "$draft\gamewarden.exe" $program
} finally {
    Remove-Item -Recurse $draft
}
Write-Output "Installed. Next: & '$program' setup"
