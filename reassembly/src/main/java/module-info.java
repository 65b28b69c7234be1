/** Reassembly by sequence number and by offset, and segmentation. */
module io.restitch.reassembly {
  requires transitive io.restitch.sequencing;
  requires org.agrona;

  exports io.restitch.reassembly;
}
