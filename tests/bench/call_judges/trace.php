<?php
// Judges the calls in FOLDER/sources by tracing a run. Its output is described in call_edges.py.
// Usage: JUDGED=FOLDER COPY=PROJECT php -d auto_prepend_file=trace.php TESTS
// It writes the sources into PROJECT with each receiver watched, so the tests must load them from there.
//
// PHP's reflection says what each call reaches. `new`, static calls and functions need not run.
// On `$this`, the method that ran is right, and so is the one that the caller's own class would run.
// On another object, so is each declaration that the method overrides or implements, as the run cannot
// show which type the source declares. A line has run if every method call on it has.

namespace CallTrace;

use PhpParser\Node\{Expr, Identifier, Name, Scalar, Stmt};

require_once 'PhpParser/autoload.php';

final class Watcher extends \PhpParser\NodeVisitorAbstract
{
    public static array $sites = [], $receivers = [];
    public array $insertions = [];
    private array $classes = [];
    private int $strings = 0;

    public function __construct(private string $path) {}

    public function enterNode($node)
    {
        if ($node instanceof Stmt\ClassLike) $this->classes[] = (string) ($node->namespacedName ?? '');
        $this->strings += $node instanceof Scalar\Encapsed;
        if (!$node instanceof Expr\CallLike) return;
        $name = $node instanceof Expr\New_ ? $node->class : $node->name;
        if (!$name instanceof Identifier && !$name instanceof Name) return;
        $id = count(self::$sites);
        self::$sites[] = [$node, [$this->path, $name->getStartLine()], end($this->classes)];
        // Wrapping would end the short circuit of `?->`, and cannot be done within a string.
        $shorted = fn ($each) => $each instanceof Expr\NullsafeMethodCall || $each instanceof Expr\NullsafePropertyFetch;
        if (isset($node->var) && !$this->strings && !(new \PhpParser\NodeFinder())->findFirst($node->var, $shorted)) {
            $this->insertions[] = [$node->var->getStartFilePos(), $id, "\\CallTrace\\seen($id, "];
            $this->insertions[] = [$node->var->getEndFilePos() + 1, $id, ')'];
        }
    }

    public function leaveNode($node)
    {
        if ($node instanceof Stmt\ClassLike) array_pop($this->classes);
        $this->strings -= $node instanceof Scalar\Encapsed;
    }
}

function seen(int $id, $receiver)
{
    if (is_object($receiver)) Watcher::$receivers[$id][$receiver::class] = true;
    return $receiver;
}

function watch(string $path, string $source): string
{
    $lexer = new \PhpParser\Lexer(['usedAttributes' => ['startLine', 'startFilePos', 'endFilePos']]);
    $tree = (new \PhpParser\Parser\Php7($lexer))->parse($source);
    foreach ([new \PhpParser\NodeVisitor\NameResolver(), $watcher = new Watcher($path)] as $visitor) {
        $traverser = new \PhpParser\NodeTraverser();
        $traverser->addVisitor($visitor);
        $traverser->traverse($tree);
    }
    rsort($watcher->insertions);
    foreach ($watcher->insertions as [$at, , $text]) $source = substr_replace($source, $text, $at, 0);
    return $source;
}

function methods(array $classes, string $name): array
{
    $having = array_filter($classes, fn ($class) => $class && method_exists($class, $name));
    return array_map(fn ($class) => new \ReflectionMethod($class, $name), array_values($having));
}

/** What the call reaches, or null if that is not known. */
function targets(int $id, Expr $call, string $own): ?array
{
    if ($call instanceof Expr\FuncCall) {
        $names = array_filter([(string) $call->name->getAttribute('namespacedName'), "$call->name"], 'function_exists');
        return $names ? [new \ReflectionFunction(reset($names))] : [];
    }
    if (isset($call->var)) {
        $classes = array_keys(Watcher::$receivers[$id] ?? []);
        if ($call->var instanceof Expr\Variable && $call->var->name === 'this' && $own) {
            return methods([...$classes, $own], "$call->name") ?: ($classes ? [] : null);
        }
        $above = fn ($class) => [$class, ...array_values(class_parents($class) + class_implements($class))];
        return $classes ? methods(array_merge(...array_map($above, $classes)), "$call->name") : null;
    }
    if (!$call->class instanceof Name) return null;
    $class = match ($call->class->toLowerString()) {
        'self', 'static' => $own,
        'parent' => $own ? get_parent_class($own) : null,
        default => "$call->class",
    };
    if (!$class) return null;
    if (!$call instanceof Expr\New_) return methods([$class], "$call->name");
    $made = new \ReflectionClass($class);
    $initialiser = $made->getConstructor();
    return array_filter([$initialiser, $initialiser?->class === $made->name ? null : $made]);
}

function finish(string $folder, string $copy): void
{
    $calls = $lines = $unknown = [];
    foreach (Watcher::$sites as $id => [$call, $from, $own]) {
        try {
            $found = targets($id, $call, (string) $own);
        } catch (\Throwable) {
            $found = null; // the class needs a package that is not installed
        }
        $lines[implode(':', $from)] = $from;
        if ($found === null) $unknown[implode(':', $from)] = true;
        foreach ($found ?? [] as $target) {
            $path = substr((string) $target->getFileName(), strlen("$copy/"));
            if (!str_starts_with((string) $target->getFileName(), "$copy/") || !is_file("$folder/sources/$path")) continue;
            $name = $target->getShortName() === '__construct' ? '' : $target->getShortName();
            $calls[] = [...$from, $path, $target->getStartLine(), $name, "call $id"];
        }
    }
    file_put_contents("$folder/calls.json", json_encode(array_values(array_unique($calls, SORT_REGULAR))));
    file_put_contents("$folder/ran.json", json_encode(array_values(array_diff_key($lines, $unknown))));
}

(function (string $folder, string $copy) {
    foreach (new \RecursiveIteratorIterator(new \RecursiveDirectoryIterator("$folder/sources")) as $file) {
        if ($file->getExtension() !== 'php') continue;
        $path = substr($file, strlen("$folder/sources/"));
        file_put_contents("$copy/$path", watch($path, file_get_contents($file)));
    }
    register_shutdown_function(finish(...), $folder, $copy);
})(realpath(getenv('JUDGED')), realpath(getenv('COPY')));
