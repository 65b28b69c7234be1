package io.restitch.rdma.interop;

import java.util.regex.Pattern;

/** Faults on the guest's wire, in both directions, until it is closed. */
public final class Netem implements AutoCloseable {
  private boolean active = true;

  private Netem() {}

  /** Takes the words of {@code tc-netem}, as in {@code loss 5% delay 2ms reorder 20%}. */
  public static Netem apply(String faults) {
    onBothEnds("add", "netem limit 10000 " + faults);
    return new Netem();
  }

  /** Returns how many packets it has dropped. */
  public long dropped() {
    return Pattern.compile("qdisc netem.*\n.*dropped (\\d+)")
        .matcher(Program.run("tc", "-s", "qdisc", "show"))
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  @Override
  public void close() {
    if (active) {
      active = false;
      onBothEnds("del", "");
    }
  }

  private static void onBothEnds(String verb, String qdisc) {
    Testbed.requireGuest();
    for (int side = 0; side < 2; side++) {
      Program.run("tc qdisc %s dev veth%d root %s".formatted(verb, side, qdisc).split(" "));
    }
  }
}
