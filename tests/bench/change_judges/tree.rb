# Prints the definitions in a folder of Ruby, with Ruby's own syntax tree of each. See staleness_tags.py.

require "json"

Node = RubyVM::AbstractSyntaxTree::Node

def shape(node)
  return node.inspect unless node.is_a?(Node)
  parts = node.children.map { shape(_1) }
  parts.delete("(BEGIN nil)") if node.type == :BLOCK # the empty statement of `def name(); ...`
  node.type == :BLOCK && parts.one? ? parts.first : "(#{node.type} #{parts.join(" ")})"
end

def definitions(node, path, prefix)
  return [] unless node.is_a?(Node)
  parts = node.children
  is_class = %i[CLASS MODULE].include?(node.type)
  name = is_class ? parts.shift.children.last : (parts.delete_at(-2) if %i[DEFN DEFS].include?(node.type))
  own = name ? [[path, node.first_lineno, name, "#{prefix}#{name}", is_class, parts.map { shape(_1) }.join]] : []
  own + parts.flat_map { definitions(_1, path, name ? "#{prefix}#{name}." : prefix) }
end

root = ARGV.fetch(0)
rows = Dir.glob("**/*.rb", base: root).flat_map do |path|
  definitions(RubyVM::AbstractSyntaxTree.parse_file(File.join(root, path)), path, "")
end
puts JSON.generate(rows)
