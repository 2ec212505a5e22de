// Judges the calls in FOLDER/sources with Roslyn's semantic model. Its output is described in call_edges.py.
// Usage: roslyn FOLDER [SYMBOL...], with the preprocessor symbols that the project is built with.
// Build it with the .NET SDK's csc, against the Microsoft.CodeAnalysis libraries that lie beside csc.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.Combine(args[0], "sources");
var options = new CSharpParseOptions(LanguageVersion.CSharp13, preprocessorSymbols: args[1..]);
var trees = Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories).Order()
    .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, Path.GetRelativePath(root, file)))
    .ToList();
var implied = new[] { "", ".IO", ".Linq", ".Collections.Generic", ".Threading", ".Threading.Tasks" };
var usings = CSharpSyntaxTree.ParseText(string.Concat(implied.Select(name => $"global using System{name};")), options);
var runtime = Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location), "*.dll");
var compilation = CSharpCompilation.Create(
    "judged", [.. trees, usings], runtime.Select(file => MetadataReference.CreateFromFile(file)),
    new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
foreach (var error in compilation.GetDiagnostics().Where(each => each.Severity == DiagnosticSeverity.Error))
    Console.Error.WriteLine(error);

List<object[]> calls = [];
HashSet<(string, int)> compiled = [];
foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    compiled.UnionWith(tree.GetRoot().DescendantTokens().Select(token => (tree.FilePath, Line(token.GetLocation()))));
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        var symbol = node is ExpressionSyntax or ConstructorInitializerSyntax or AttributeSyntax or PrimaryConstructorBaseTypeSyntax
            ? model.GetSymbolInfo(node).Symbol : null;
        switch (node)
        {
            case InvocationExpressionSyntax call when symbol is IMethodSymbol { MethodKind: MethodKind.DelegateInvoke }:
                Add(call.Expression, model.GetSymbolInfo(call.Expression).Symbol, false);
                break;
            case InvocationExpressionSyntax call:
                Add(call.Expression, symbol, true);
                break;
            case BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax:
                Add(node is ObjectCreationExpressionSyntax named ? named.Type : node, symbol, true);
                break;
            case AttributeSyntax:
            case SimpleNameSyntax or ElementAccessExpressionSyntax when symbol is IPropertySymbol:
                Add(node, symbol, false);
                break;
        }
    }
}
File.WriteAllText(Path.Combine(args[0], "calls.json"), JsonSerializer.Serialize(calls));
File.WriteAllText(
    Path.Combine(args[0], "ran.json"),
    JsonSerializer.Serialize(compiled.Select(each => new object[] { each.Item1, each.Item2 })));

int Line(Location place) => place.GetLineSpan().StartLinePosition.Line + 1;

void Add(SyntaxNode callee, ISymbol target, bool counts)
{
    if (callee is MemberAccessExpressionSyntax member) callee = member.Name;
    if (target is IMethodSymbol method) target = method.ReducedFrom ?? method.PartialImplementationPart ?? method;
    var name = target is IMethodSymbol { MethodKind: MethodKind.Constructor } ? "" : target?.Name;
    if (name == "" && !target.DeclaringSyntaxReferences.Any(each => each.GetSyntax() is ConstructorDeclarationSyntax))
        (target, name) = (target.ContainingType, target.ContainingType.Name);
    // A partial class has several places, and is still one call.
    foreach (var place in target?.OriginalDefinition.Locations.Where(each => each.IsInSource) ?? [])
        calls.Add([
            callee.SyntaxTree.FilePath, Line(callee.GetLocation()), place.SourceTree.FilePath, Line(place), name,
            counts && target is ITypeSymbol ? name : counts,
        ]);
}
