# Installs Gamewarden for this user, in the folder that the FFXIV plugin uses too.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

$downloads = if ($env:GAMEWARDEN_DOWNLOADS) { $env:GAMEWARDEN_DOWNLOADS } else { '@DOWNLOADS@' }
$address = "$downloads/gamewarden-win32-x64.zip"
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
    Remove-Item "$folder\*.old" -ErrorAction SilentlyContinue
} finally {
    Remove-Item -Recurse $draft
}

if ($env:OS -eq 'Windows_NT') {
    # Read and written unexpanded, so that the entries with variables in them stay as they are.
    $path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
    if ($folder -notin ($path -split ';')) {
        Set-ItemProperty 'HKCU:\Environment' Path "$path;$folder".TrimStart(';') -Type ExpandString
        # Only a change that is made this way is announced to Explorer.
        [Environment]::SetEnvironmentVariable('GAMEWARDEN_INSTALLING', $null, 'User')
    }
    $env:Path += ";$folder"
}
Write-Output "Installed in $folder. Next: gamewarden setup"
