package io.restitch.examples.rdmadump;

import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.ipoib.IpoibPacket;
import io.restitch.rdma.transport.Arrival;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import org.jspecify.annotations.Nullable;

/** The {@code packets} command. */
final class PacketReport implements Report {
  private final Options options;
  private final Text text;
  private final @Nullable Json json;
  private final UpperHeaders upper = new UpperHeaders();
  private final IpoibPacket ipoib = new IpoibPacket();
  private final StringBuilder scratch = new StringBuilder();

  PacketReport(Options options, Census census, Output out) {
    this.options = options;
    text = new Text(out, census);
    json = options.json() ? new Json(out) : null;
  }

  @Override
  public void onPacket(Flow flow, Packet packet, Arrival arrival) {
    if (!options.filter().keeps(flow)) {
      return;
    }
    if (json == null) {
      print(packet, arrival);
    } else {
      write(json, flow, packet, arrival);
    }
  }

  private void print(Packet packet, Arrival arrival) {
    StringBuilder line = packet.appendTo(text.begin(packet.frame(), packet.timeNs()));
    if (upper.describe(packet) != null) {
      text.detail(upper.description());
    }
    if (arrival != Arrival.NEW) {
      line.append(" [").append(Words.of(arrival)).append(']');
    }
    if (vcrc(packet) == Packet.Checksum.BAD) {
      line.append(" [bad-vcrc]");
    }
    text.end();
  }

  private void write(Json json, Flow flow, Packet packet, Arrival arrival) {
    json.open().number("frame", packet.frame()).number("timeNs", packet.timeNs());
    json.route(flow.source(), flow.destination(), packet.destQp()).number("psn", packet.psn());
    json.text("opcode", packet.opcode().appendTo(cleared()));
    json.number("length", packet.payloadWireLength()).flag("cut", packet.isCut());
    json.text("fabric", Words.of(packet.fabric())).text("arrival", Words.of(arrival));
    json.text("icrc", Words.of(options.checkIcrc() ? packet.icrc() : Packet.Checksum.UNKNOWN));
    Packet.Checksum vcrc = vcrc(packet);
    if (vcrc != Packet.Checksum.UNKNOWN) {
      json.text("vcrc", Words.of(vcrc));
    }
    HeaderFields.write(packet, json);
    String protocol = upper.describe(packet);
    if (protocol != null) {
      json.text(protocol, upper.description());
    }
    json.end();
  }

  private Packet.Checksum vcrc(Packet packet) {
    return options.checkIcrc() ? packet.vcrc() : Packet.Checksum.UNKNOWN;
  }

  /** These frames belong to no flow, so any filter hides them. */
  @Override
  public void onOtherFrame(Frame frame, Packet.Result result) {
    if (!options.filter().keepsAll()) {
      return;
    }
    if (ipoib.wrap(frame)) {
      note(frame, "ipoib", ipoib.appendTo(cleared()));
    } else if (result != Packet.Result.NOT_RDMA) {
      note(frame, "undecoded", Words.of(result));
    }
  }

  private void note(Frame frame, String field, CharSequence description) {
    if (json == null) {
      text.begin(frame.number(), frame.timeNs()).append(description);
      text.number("frameLength", frame.wireLength()).end();
    } else {
      json.open().number("frame", frame.number()).number("timeNs", frame.timeNs());
      json.number("frameLength", frame.wireLength()).text(field, description).end();
    }
  }

  private StringBuilder cleared() {
    scratch.setLength(0);
    return scratch;
  }
}
