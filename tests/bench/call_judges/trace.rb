# Judges the calls in FOLDER/sources by tracing a run. Its output is described in call_edges.py.
# Usage: JUDGED=FOLDER ruby -r./trace.rb -I FOLDER/sources/lib TESTS
#
# The target is the method that ran. Where the receiver is `self`, the method that the caller's own class
# would run is right too, as the source names that one. A line has run if every named call on it has.
# Operators, accessors and calls that the line does not spell (`send`, `raise Error`) do not count.

require "json"
require "set"

module CallTrace
  FOLDER = File.realpath(ENV.fetch("JUDGED"))
  ROOT = "#{FOLDER}/sources/"
  SAME, NAME_OF = BasicObject.instance_method(:equal?), Module.instance_method(:name)
  Frame = Struct.new(:receiver, :owner, :name)
  @calls, @made, @seen = Set.new, Set.new, Set.new
  @written = Hash.new { |all, line| all[line] = Set.new }

  class << self
    # The calls that the bytecode spells on each line.
    def read(path, code, line = nil)
      code.each do |item|
        line = item if item.is_a?(Integer)
        next unless item.is_a?(Array)
        if item[0].to_s.start_with?("YARV")
          [item[13], *item[12].filter_map { |handler| [handler[1]] if handler[1] }].each { read(path, _1) }
        else
          name = item[0] == :invokesuper ? :super : (item[1][:mid] if item[0].match?(/\A(opt_)?send/))
          @written[[path, line]] << name if name&.match?(/\A\w+[?!]?\z/)
          read(path, item.grep(Array).select { _1[0].to_s.start_with?("YARV") })
        end
      end
    end

    def add(from, (path, line), name, counts)
      return unless path&.start_with?(ROOT)
      @calls << [*from, path.delete_prefix(ROOT), line, name == :initialize ? "" : name.to_s, counts]
    end

    def method_in(owner, name)
      owner.instance_method(name) if owner.method_defined?(name) || owner.private_method_defined?(name)
    end

    def add_method(from, method, counts)
      return unless method
      add(from, method.source_location, method.original_name, counts)
      return if method.name == method.original_name
      add(from, method.source_location, "#{NAME_OF.bind_call(method.owner)&.split("::")&.last}.#{method.name}", counts)
    end

    def add_new(from, made, counts)
      initialiser, name = made.instance_method(:initialize), NAME_OF.bind_call(made)
      add_method(from, initialiser, counts)
      return if (initialiser.owner == made && initialiser.source_location) || !name&.match?(/\A[A-Z]/)
      add(from, Object.const_source_location(name), name.split("::").last, counts)
    rescue NameError # a test has removed the constant
    end

    def called(event, from, frame)
      name, receiver = event.callee_id, event.self
      on_self = frame&.owner && SAME.bind_call(frame.receiver, receiver)
      spelt = on_self && frame.name == name && @written[from].include?(:super) ? :super : name
      @made << [from, spelt]
      counts = @written[from].include?(spelt) && spelt.to_s
      if %i[new exception].include?(name) && Class === receiver && event.event == :c_call
        own = receiver.ancestors.find { _1.singleton_class == frame.owner } if on_self
        [receiver, *own].each { add_new(from, _1, counts) }
      elsif @seen.add?([from, event.defined_class, name, on_self])
        counts &&= event.event == :call && counts
        add_method(from, method_in(event.defined_class, name), counts)
        named = method_in(frame.owner, name) if on_self
        add_method(from, spelt == :super ? named&.super_method : named, counts)
      end
    end

    def finish
      ran = @made.map(&:first).uniq.select { |from| @written[from].all? { @made.include?([from, _1]) } }
      File.write("#{FOLDER}/calls.json", JSON.generate(@calls.to_a))
      File.write("#{FOLDER}/ran.json", JSON.generate(ran))
    end
  end

  Dir.glob("**/*.rb", base: ROOT) { read(_1, [RubyVM::InstructionSequence.compile_file(ROOT + _1).to_a]) }
  trace = TracePoint.new(:call, :c_call, :b_call, :class, :return, :b_return, :end) do |event|
    frames = Thread.current[:judged_frames] ||= []
    next frames.pop if %i[return b_return end].include?(event.event)
    if %i[call c_call].include?(event.event)
      place = caller_locations(event.event == :call ? 2 : 1, 1)&.first
      if place&.path&.start_with?(ROOT)
        called(event, [place.path.delete_prefix(ROOT), place.lineno], frames.last)
      end
    end
    frames << Frame.new(event.self, event.defined_class, event.method_id) unless event.event == :c_call
  end
  trace.enable
  at_exit do
    trace.disable
    finish
  end
end
