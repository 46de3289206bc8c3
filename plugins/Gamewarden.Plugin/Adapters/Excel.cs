using System.Collections;
using System.Collections.Concurrent;
using System.Reflection;
using System.Text.Json;
using Gamewarden.Core;
using Lumina.Data;
using Lumina.Excel;
using Lumina.Excel.Exceptions;
using Lumina.Text.ReadOnly;

namespace Gamewarden.Plugin.Adapters;

/// <summary>Any sheet as rows of JSON: with Lumina's names for its fields where it has them, and else by column.</summary>
internal static class Excel
{
    private static readonly ConcurrentDictionary<Type, PropertyInfo[]> Properties = new();

    private static readonly Dictionary<string, Type> RowTypes = typeof(Lumina.Excel.Sheets.Item).Assembly.GetExportedTypes()
        .Where(type => type.Namespace == typeof(Lumina.Excel.Sheets.Item).Namespace && !type.IsNested && SheetOf(type) is not null)
        .DistinctBy(SheetOf).ToDictionary(type => SheetOf(type)!);

    public static ISheet Open(ExcelModule module, string name, Language language)
    {
        RawExcelSheet raw;
        try
        {
            raw = module.GetRawSheet(name, language);
        }
        catch (UnsupportedLanguageException)
        {
            throw Refusal.NotFound("invalid_language", "This game client does not have the sheet in that language", "Leave the language out.");
        }
        var hasSubrows = raw is RawSubrowExcelSheet;
        if (RowTypes.TryGetValue(name, out var type))
        {
            try
            {
                return Typed(raw, type, hasSubrows);
            }
            catch (MismatchedColumnHashException)
            {
                // A patch has moved the columns, and the names would be wrong.
            }
        }
        var fields = raw.Columns.Select((column, index) => new Field($"column{index}", column.Type.ToString()));
        var columns = Enumerable.Range(0, raw.Columns.Count);
        if (hasSubrows)
        {
            RawSubrow[] subrows = [.. new SubrowExcelSheet<RawSubrow>((RawSubrowExcelSheet)raw).Flatten()];
            return new Sheet(new(subrows.Length, false, [new("SubrowId", "UInt16"), .. fields]), at => subrows[at].RowId,
                at => columns.Select(column => subrows[at].ReadColumn(column)).Prepend(subrows[at].SubrowId));
        }
        var rows = new ExcelSheet<RawRow>(raw);
        return new Sheet(new(rows.Count, false, [.. fields]), at => rows.GetRowAt(at).RowId, at => columns.Select(rows.GetRowAt(at).ReadColumn));
    }

    private static Sheet Typed(RawExcelSheet raw, Type type, bool hasSubrows)
    {
        var all = (IEnumerable)raw.Module.GetBaseSheet(type, raw.Language);
        object[] rows = [.. hasSubrows ? all.Cast<IEnumerable>().SelectMany(it => it.Cast<object>()) : all.Cast<object>()];
        var (id, properties) = (type.GetProperty("RowId")!, PropertiesOf(type));
        var ids = Array.ConvertAll(rows, row => (uint)id.GetValue(row)!);
        var header = new SheetHeader(rows.Length, true, [.. properties.Select(it => new Field(it.Name, NameOf(it.PropertyType)))]);
        return new(header, at => ids[at], at => properties.Select(it => it.GetValue(rows[at])));
    }

    private static string? SheetOf(Type? type) => type?.GetCustomAttribute<SheetAttribute>()?.Name;

    private static bool IsLink(Type type) => type == typeof(RowRef)
        || (type.IsGenericType && type.GetGenericTypeDefinition() is var open && (open == typeof(RowRef<>) || open == typeof(SubrowRef<>)));

    private static PropertyInfo[] PropertiesOf(Type type) => Properties.GetOrAdd(type, it =>
        [.. it.GetProperties(BindingFlags.Public | BindingFlags.Instance).Where(property => property.Name is not ("RowId" or "RowOffset" or "ExcelPage"))]);

    private static string NameOf(Type type) => type == typeof(ReadOnlySeString) ? "string"
        : IsLink(type) ? $"link {SheetOf(type.GenericTypeArguments.FirstOrDefault())}".TrimEnd()
        : type.IsGenericType ? $"{NameOf(type.GenericTypeArguments[0])}[]"
        : type.Name;

    private static void Write(Utf8JsonWriter writer, object? value)
    {
        switch (value)
        {
            case ReadOnlySeString text:
                writer.WriteStringValue(text.ExtractText());
                break;
            case float number when float.IsFinite(number):
                writer.WriteNumberValue(number);
                break;
            case null or float:
                writer.WriteNullValue();
                break;
            case bool flag:
                writer.WriteBooleanValue(flag);
                break;
            case IConvertible number:
                writer.WriteNumberValue(number.ToDecimal(null));
                break;
            case IEnumerable items:
                writer.WriteStartArray();
                foreach (var item in items)
                {
                    Write(writer, item);
                }
                writer.WriteEndArray();
                break;
            default:
                WriteObject(writer, value, value.GetType());
                break;
        }
    }

    /// <summary>A link is not followed.</summary>
    private static void WriteObject(Utf8JsonWriter writer, object value, Type type)
    {
        writer.WriteStartObject();
        if (IsLink(type))
        {
            writer.WriteString("sheet", (value is RowRef link ? link.RowType : type.GenericTypeArguments[0])?.Name);
            writer.WriteNumber("rowId", (uint)type.GetProperty("RowId")!.GetValue(value)!);
        }
        foreach (var property in IsLink(type) ? [] : PropertiesOf(type))
        {
            writer.WritePropertyName(property.Name);
            Write(writer, property.GetValue(value));
        }
        writer.WriteEndObject();
    }

    private sealed class Sheet(SheetHeader header, Func<int, uint> idAt, Func<int, IEnumerable<object?>> cellsAt) : ISheet
    {
        public SheetHeader Header => header;

        public uint IdAt(int index) => idAt(index);

        public void WriteCells(Utf8JsonWriter writer, int index)
        {
            foreach (var cell in cellsAt(index))
            {
                Write(writer, cell);
            }
        }
    }
}
