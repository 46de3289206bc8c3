<!-- Where the overlay is on this computer, for editors and dotnet build. Git ignores this file. -->
<Project>
  <PropertyGroup>
    <{Property} Condition="'$({Property})' == ''">{Root}</{Property}>
  </PropertyGroup>
</Project>
