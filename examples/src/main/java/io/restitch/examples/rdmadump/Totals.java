package io.restitch.examples.rdmadump;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The counts of one upper protocol, as JSON, as a line of the summary and as a finding. */
final class Totals {
  private record Entry(String field, long value, String words, boolean isTrouble) {}

  private final List<Entry> entries = new ArrayList<>();
  private final String field;
  private final String title;

  Totals(String field, String title) {
    this.field = field;
    this.title = title;
  }

  /** Adds a count. In its phrase, {@code (s)} marks where the plural differs. */
  Totals count(String field, long value, String phrase) {
    return add(field, value, phrase, false);
  }

  /** Adds a count of something that went wrong. */
  Totals trouble(String field, long value, String phrase) {
    return add(field, value, phrase, true);
  }

  private Totals add(String field, long value, String phrase, boolean isTrouble) {
    String words = value + " " + phrase.replace("(s)", value == 1 ? "" : "s");
    entries.add(new Entry(field, value, words, isTrouble));
    return this;
  }

  /** Returns a sentence with the troubles, or with the other counts; it is empty if all are 0. */
  String sentence(boolean troubles) {
    var words = new StringJoiner(", ", title + (troubles ? " trouble: " : ": "), ".");
    for (Entry entry : entries) {
      if (entry.isTrouble == troubles && entry.value > 0) {
        words.add(entry.words);
      }
    }
    return words.setEmptyValue("").toString();
  }

  void write(Json json) {
    json.open(field);
    for (Entry entry : entries) {
      json.number(entry.field, entry.value);
    }
    json.close();
  }
}
