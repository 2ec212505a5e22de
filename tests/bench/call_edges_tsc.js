// Prints the calls within the TypeScript and Vue sources in a folder, as the compiler's checker sees them.
// It knows nothing of mem. Its output is described in call_edges.py.
// Vue files need @vue/language-core and @volar/typescript, which vue-tsc is made of, and `vue` in a node_modules above.

const { relative, resolve } = require("node:path");
const ts = require("typescript");

const root = resolve(process.argv[2]);
const files = ts.sys.readDirectory(root, [".ts", ".tsx", ".vue"]);
const options = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  strict: true,
  types: [],
};
const program = files.some((file) => file.endsWith(".vue")) ? vueProgram() : ts.createProgram(files, options);
const checker = program.getTypeChecker();

function vueProgram() {
  const vue = require("@vue/language-core");
  const { proxyCreateProgram } = require("@volar/typescript/lib/node/proxyCreateProgram");
  const plugin = vue.createVueLanguagePlugin(ts, options, vue.resolveVueCompilerOptions({}), (name) => name);
  Object.assign(options, { allowNonTsExtensions: true, allowJs: true });
  const create = proxyCreateProgram(ts, ts.createProgram, () => [plugin]);
  return create({ rootNames: files, options, host: ts.createCompilerHost(options) });
}

// A Vue file is checked as generated code after as many blanks as it is long. What only that code has, has no line.
function lineAt(node, position) {
  const file = node.getSourceFile();
  const language = program.__volar__?.language;
  const script = language?.scripts.get(file.fileName);
  if (script?.generated) {
    const { code } = script.generated.languagePlugin.typescript.getServiceScript(script.generated.root);
    const [written] = language.maps.get(code, script).toSourceLocation(position - script.snapshot.getLength());
    if (!written) return undefined;
    position = written[0];
  }
  return file.getLineAndCharacterOfPosition(position).line + 1;
}

function declarationsOf(node) {
  let symbol = checker.getSymbolAtLocation(node);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return (symbol?.declarations ?? []).flatMap((each) => {
    // A template gets its script's names through generated code: `name: name as typeof name`.
    const isHandedOn = ts.isPropertyAssignment(each) && !lineAt(each, each.getStart()) && each.initializer.expression;
    return isHandedOn ? declarationsOf(each.initializer.expression) : [each];
  });
}

function hasBody(node) {
  return ts.isFunctionDeclaration(node) || ts.isArrowFunction(node) || ts.isFunctionExpression(node);
}

// A function, a method, or a name that is given a function literal; not a callback or a variable.
function isFunction(node) {
  const isMethod = ts.isMethodDeclaration(node) || ts.isMethodSignature(node);
  const isHolder = ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isPropertyAssignment(node);
  return isMethod || hasBody(node) || Boolean(isHolder && node.initializer && hasBody(node.initializer));
}

function targetsOf(call, callee) {
  const named = declarationsOf(callee);
  const chosen = checker.getResolvedSignature(call)?.declaration;
  if (chosen && ts.isConstructorDeclaration(chosen) && files.includes(chosen.getSourceFile().fileName)) {
    return [[chosen, true]];
  }
  const counts = (node) => isFunction(node) || ts.isClassLike(node);
  if (named.some(counts)) return named.filter(counts).map((node) => [node, true]);
  // Through a variable or a property, to the function that it holds.
  const held = chosen && !chosen.name && hasBody(chosen) ? chosen.parent : chosen;
  return [...named.map((node) => [node, false]), ...(held && isFunction(held) ? [[held, true]] : [])];
}

const calls = [];

function visit(node) {
  if (ts.isCallLikeExpression(node) && !ts.isBinaryExpression(node)) {
    let callee = node.expression ?? node.tag ?? node.tagName;
    while (callee && (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee))) {
      callee = callee.expression;
    }
    for (const [target, counts] of callee ? targetsOf(node, callee) : []) {
      const file = target.getSourceFile().fileName;
      const name = ts.isConstructorDeclaration(target) ? "constructor" : target.name?.getText();
      if (name && files.includes(file)) {
        const from = [relative(root, node.getSourceFile().fileName), lineAt(node, callee.end)];
        calls.push([...from, relative(root, file), lineAt(target, (target.name ?? target).getStart()), name, counts]);
      }
    }
  }
  ts.forEachChild(node, visit);
}

for (const file of files) visit(program.getSourceFile(file));
console.log(JSON.stringify(calls.filter(([, line, , targetLine]) => line && targetLine)));
