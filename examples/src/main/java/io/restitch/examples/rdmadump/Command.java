package io.restitch.examples.rdmadump;

/** What the user asked for. */
enum Command {
  SUMMARY("A row a flow, totals, and what is wrong (the default)."),
  PACKETS("A line a packet, with every header decoded."),
  MESSAGES("A line a message, whole or given up."),
  PLOT("PSN against time, with retransmissions and NAKs marked.");

  final String description;

  Command(String description) {
    this.description = description;
  }

  @Override
  public String toString() {
    return Words.of(this);
  }
}
