package io.restitch.rdma.transport;

import io.restitch.testing.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A tracker, and all that it has told. */
final class Recorder implements TransportListener {
  final TransportTracker tracker;

  /** Each whole message's kind, length and SHA-256. */
  final List<String> rows = new ArrayList<>();

  /** Each whole message's kind, PSN, length and extras. */
  final List<String> messages = new ArrayList<>();

  final List<String> incomplete = new ArrayList<>();
  final List<String> events = new ArrayList<>();
  int readsWithoutAddress;

  Recorder() {
    this(TransportTracker.builder());
  }

  Recorder(TransportTracker.Builder settings) {
    tracker = settings.build();
    tracker.addListener(this);
  }

  static String name(MessageKind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public void onMessage(TransportMessage message) {
    rows.add(Samples.row(name(message.kind()), message.toByteArray()));
    messages.add(
        (message.kind() + " " + message.psn() + " " + message.wireLength())
            + (message.hasRemoteAddress() ? " va=" + message.va() + " rkey=" + message.rkey() : "")
            + (message.hasImmediate() ? " immediate=" + message.immediate() : "")
            + (message.hasInvalidatedKey() ? " invalidate=" + message.invalidatedKey() : "")
            + (message.isCut() ? " here=" + message.length() + "/" + message.intactLength() : ""));
    if (message.kind() == MessageKind.READ && !message.hasRemoteAddress()) {
      readsWithoutAddress++;
    }
  }

  @Override
  public void onIncomplete(IncompleteMessage message) {
    incomplete.add(
        (message.isGap() ? "gap" : message.kind())
            + " "
            + message.reason()
            + " "
            + message.missing());
  }

  @Override
  public void onRestart(Flow flow) {
    events.add("restart " + flow.destQp());
  }

  @Override
  public void onDisconnect(Flow flow) {
    events.add("disconnect " + flow.destQp());
  }

  Recorder finish() {
    tracker.finish();
    return this;
  }
}
