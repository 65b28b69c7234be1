package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A table that is fed in shorthand and writes down what it reports. {@code F1 M2 L3} offers a
 * First, a Middle and a Last with those numbers, and each fragment's payload is its own shorthand.
 */
final class Script {
  final List<String> events = new ArrayList<>();
  final ReassemblyTable table;
  long nowNs;

  Script() {
    this(builder -> builder);
  }

  Script(UnaryOperator<ReassemblyTableBuilder> settings) {
    var builder =
        ReassemblyTable.builder(SerialSpace.BITS_24)
            .onMessage((flow, message) -> note(flow, text(message)))
            .onDrop((flow, reason, missing) -> note(flow, reason + " " + missing))
            .onRestart((flow, sequence) -> note(flow, "restart " + sequence));
    table = settings.apply(builder).build();
  }

  static String text(Message message) {
    return new String(message.toByteArray(), StandardCharsets.ISO_8859_1);
  }

  static MemorySegment bytes(String text) {
    return MemorySegment.ofArray(text.getBytes(StandardCharsets.ISO_8859_1));
  }

  List<Outcome> offer(String fragments) {
    return offer(0, fragments);
  }

  List<Outcome> offer(long flow, String fragments) {
    var outcomes = new ArrayList<Outcome>();
    for (String word : fragments.split(" ", -1)) {
      var position =
          Position.of("FO".indexOf(word.charAt(0)) >= 0, "LO".indexOf(word.charAt(0)) >= 0);
      int sequence = Integer.parseInt(word.substring(1));
      int length = word.length();
      outcomes.add(
          table.offer(flow, sequence, position, bytes(word), 0, length, length, sequence, nowNs));
    }
    return outcomes;
  }

  /** Returns the events since the last call. */
  List<String> take() {
    List<String> taken = List.copyOf(events);
    events.clear();
    return taken;
  }

  private void note(long flow, String event) {
    events.add(flow == 0 ? event : flow + ": " + event);
  }
}
