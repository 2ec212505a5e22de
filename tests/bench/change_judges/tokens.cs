// Prints the definitions in a folder of C#, with Roslyn's tokens of each. See staleness_tags.py.
// Build it as call_judges/roslyn.cs is built.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

List<object[]> rows = [];
foreach (var file in Directory.GetFiles(args[0], "*.cs", SearchOption.AllDirectories).Order())
{
    var text = File.ReadAllText(file).ReplaceLineEndings("\n");
    // Parsed with no symbol defined and with all of them, so as to see both sides of `#if`.
    var all = Regex.Matches(text, @"(?<=#\s*(el)?if.*)\w+").Select(each => each.Value).ToArray();
    var nodes = new[] { [], all }.SelectMany(symbols =>
        CSharpSyntaxTree.ParseText(text, new(LanguageVersion.CSharp13, preprocessorSymbols: symbols)).GetRoot().DescendantNodes());
    foreach (var node in nodes.Where(each => Name(each) != default).OrderBy(each => each.SpanStart).DistinctBy(each => each.Span))
    {
        var name = Name(node);
        var code = text[node.SpanStart..name.SpanStart] + " " + text[name.Span.End..node.Span.End];
        code = Regex.Replace(code, @"(?m)^\s*#(?=\s*(if|elif|else|endif)\b)", "");
        rows.Add([
            Path.GetRelativePath(args[0], file), name.GetLocation().GetLineSpan().StartLinePosition.Line + 1,
            node is ConstructorDeclarationSyntax ? "" : name.ValueText,
            string.Join(".", node.AncestorsAndSelf().Select(Name).Where(each => each != default).Reverse()),
            node is BaseTypeDeclarationSyntax, string.Join(" ", SyntaxFactory.ParseTokens(code).Select(token => token.Text)),
        ]);
    }
}
Console.WriteLine(JsonSerializer.Serialize(rows));

SyntaxToken Name(SyntaxNode node) => node switch
{
    BaseTypeDeclarationSyntax type => type.Identifier,
    MethodDeclarationSyntax method => method.Identifier,
    ConstructorDeclarationSyntax constructor => constructor.Identifier,
    PropertyDeclarationSyntax property => property.Identifier,
    _ => default,
};
