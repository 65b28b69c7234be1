package io.restitch.examples.rdmadump;

import java.util.ArrayList;
import java.util.List;

/** Aligned columns: the first few to the left, the rest to the right. */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final int leftColumns;
  private final int[] widths;

  Table(int leftColumns, List<String> headings) {
    this.leftColumns = leftColumns;
    widths = new int[headings.size()];
    add(headings);
  }

  void add(List<String> cells) {
    rows.add(cells);
    for (int i = 0; i < cells.size(); i++) {
      widths[i] = Math.max(widths[i], cells.get(i).length());
    }
  }

  void print(Output out) {
    var line = new StringBuilder();
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        int spaces = widths[i] - row.get(i).length();
        line.append(i == 0 ? "" : "  ")
            .repeat(' ', i < leftColumns ? 0 : spaces)
            .append(row.get(i));
        line.repeat(' ', i < leftColumns ? spaces : 0);
      }
      out.line(line);
    }
  }
}
