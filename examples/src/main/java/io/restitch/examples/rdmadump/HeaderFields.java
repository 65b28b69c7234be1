package io.restitch.examples.rdmadump;

import static java.lang.Integer.toUnsignedLong;

import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.AtomicEth;
import io.restitch.rdma.transport.Bth;
import io.restitch.rdma.transport.Deth;
import io.restitch.rdma.transport.Extension;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Feth;
import io.restitch.rdma.transport.Grh;
import io.restitch.rdma.transport.Lrh;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.Reth;

/** A packet's transport headers as JSON, an object each. */
final class HeaderFields {
  private static final Extension[] EXTENSIONS = Extension.values();

  private HeaderFields() {}

  static void write(Packet packet, Json json) {
    if (packet.fabric() == Fabric.INFINIBAND) {
      Lrh lrh = packet.lrh();
      json.open("lrh").number("slid", lrh.slid()).number("dlid", lrh.dlid());
      json.number("vl", lrh.vl()).number("sl", lrh.sl());
      json.number("packetWords", lrh.packetWords()).close();
    }
    if (packet.hasGrh()) {
      Grh grh = packet.grh();
      json.open("grh").number("trafficClass", grh.trafficClass());
      json.number("flowLabel", grh.flowLabel()).number("hopLimit", grh.hopLimit());
      json.number("payloadLength", grh.payloadLength()).close();
    }
    Bth bth = packet.bth();
    json.open("bth").number("opcode", bth.opcode()).number("pkey", bth.pkey());
    json.number("padCount", bth.padCount()).flag("ackRequest", bth.ackRequest());
    json.flag("solicited", bth.solicited()).flag("migrated", bth.migrated());
    json.flag("fecn", bth.fecn()).flag("becn", bth.becn()).close();
    for (Extension extension : EXTENSIONS) {
      if (packet.has(extension)) {
        open(extension, packet, json).close();
      }
    }
  }

  private static Json open(Extension extension, Packet packet, Json json) {
    return switch (extension) {
      case RDETH -> json.open("rdeth").number("eeContext", packet.rdeth().eeContext());
      case XRCETH -> json.open("xrceth").number("srq", packet.xrceth().srq());
      case IMMDT -> json.open("immDt").hex("value", toUnsignedLong(packet.immDt().value()));
      case IETH -> json.open("ieth").hex("rkey", toUnsignedLong(packet.ieth().rkey()));
      case ATOMIC_ACK_ETH ->
          json.open("atomicAckEth").hex("original", packet.atomicAckEth().original());
      case DETH -> {
        Deth deth = packet.deth();
        json.open("deth").hex("qkey", toUnsignedLong(deth.qkey()));
        yield json.number("srcQp", deth.srcQp());
      }
      case FETH -> {
        Feth feth = packet.feth();
        json.open("feth").number("selectivity", feth.selectivity());
        yield json.number("placementType", feth.placementType());
      }
      case RETH -> {
        Reth reth = packet.reth();
        json.open("reth").hex("va", reth.va()).hex("rkey", toUnsignedLong(reth.rkey()));
        yield json.number("dmaLength", reth.dmaLength());
      }
      case ATOMIC_ETH -> {
        AtomicEth atomic = packet.atomicEth();
        json.open("atomicEth").hex("va", atomic.va()).hex("rkey", toUnsignedLong(atomic.rkey()));
        yield json.hex("swapOrAdd", atomic.swapOrAdd()).hex("compare", atomic.compare());
      }
      case AETH -> {
        Aeth aeth = packet.aeth();
        json.open("aeth").number("syndrome", aeth.syndrome()).text("meaning", aeth.meaning());
        yield json.number("msn", aeth.msn());
      }
    };
  }
}
