// Judges the calls in FOLDER/sources from within the Kotlin compiler. Its output is described in call_edges.py.
// Build it against kotlin-compiler.jar, into a jar that lists `Judge` as a CompilerPluginRegistrar service.
// Usage: JUDGED=FOLDER kotlinc -Xplugin=JAR FOLDER/sources

@file:OptIn(ExperimentalCompilerApi::class, UnsafeDuringIrConstructionAPI::class)

import java.io.File
import org.jetbrains.kotlin.backend.common.extensions.*
import org.jetbrains.kotlin.compiler.plugin.*
import org.jetbrains.kotlin.config.CompilerConfiguration
import org.jetbrains.kotlin.ir.IrElement
import org.jetbrains.kotlin.ir.declarations.*
import org.jetbrains.kotlin.ir.expressions.*
import org.jetbrains.kotlin.ir.symbols.UnsafeDuringIrConstructionAPI
import org.jetbrains.kotlin.ir.types.getClass
import org.jetbrains.kotlin.ir.util.*
import org.jetbrains.kotlin.ir.visitors.*

val folder = File(System.getenv("JUDGED")).canonicalFile

fun place(file: IrFile, offset: Int): String {
    val path = File(file.path).canonicalFile.relativeTo(folder.resolve("sources"))
    return "\"$path\", ${file.fileEntry.getLineNumber(offset) + 1}"
}

class Calls(val file: IrFile, val rows: MutableSet<String>) : IrVisitorVoid() {
    val text = File(file.path).readText().replace("\r\n", "\n")

    override fun visitElement(element: IrElement) = element.acceptChildrenVoid(this)

    override fun visitFunctionAccess(expression: IrFunctionAccessExpression) {
        visitElement(expression)
        if (expression.startOffset < 0) return
        val called = expression.symbol.owner
        val function = (called as? IrSimpleFunction)?.resolveFakeOverrideMaybeAbstract() ?: called
        val property = (function as? IrSimpleFunction)?.correspondingPropertySymbol?.owner
        val made = (function as? IrConstructor)?.parentAsClass
        val target: IrDeclarationWithName = property ?: made?.takeIf { it.primaryConstructor == function } ?: function
        val home = target.fileOrNull?.takeIf { it.module == file.module } ?: return
        if (target.endOffset < 0) return
        val name = if (target is IrConstructor) "" else target.name.asString()
        // An infix call starts at its left operand. Operators and implied calls spell no name, and do not count.
        val operand = expression.arguments.firstOrNull().takeIf { (function as? IrSimpleFunction)?.isInfix == true }
        val spelt = made?.let { "this|super|${it.name}" } ?: Regex.escape(name)
        val after = maxOf(expression.startOffset, operand?.endOffset ?: 0)
        val written = Regex("""(?:\s|\w+\.)*?`?($spelt)\b""").matchAt(text, after)
            // The call in a list of supertypes is placed at the constructor that makes it.
            ?: made?.takeIf { expression is IrDelegatingConstructorCall }
                ?.let { Regex("""[:,]\s*(\w+\.)*${it.name}(?=(<.*>)?\()""").find(text, after) }
        val isDeclared = function.origin in setOf(IrDeclarationOrigin.DEFINED, IrDeclarationOrigin.LOCAL_FUNCTION)
        val counts = written != null && property == null && isDeclared && expression.endOffset > after
        val receiver = function.parameters.find { it.kind == IrParameterKind.ExtensionReceiver }
        val extended = receiver?.type?.getClass()?.let { "${it.name}." }.orEmpty()
        val origin = place(file, written?.range?.last ?: expression.startOffset)
        rows += "[$origin, ${place(home, target.endOffset)}, \"$extended$name\", $counts]"
    }
}

class Judge : CompilerPluginRegistrar(), IrGenerationExtension {
    override val pluginId = "judge"
    override val supportsK2 = true

    override fun ExtensionStorage.registerExtensions(configuration: CompilerConfiguration) =
        IrGenerationExtension.registerExtension(this@Judge)

    override fun generate(moduleFragment: IrModuleFragment, pluginContext: IrPluginContext) {
        val rows = mutableSetOf<String>()
        moduleFragment.files.forEach { it.acceptVoid(Calls(it, rows)) }
        folder.resolve("calls.json").writeText(rows.joinToString(",\n", "[", "]"))
    }
}
