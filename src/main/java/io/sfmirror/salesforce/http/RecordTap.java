package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.rows.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * Streams the records out of a SOAP reply as text. Left to itself, force-wsc rounds anyType numbers
 * through a double, turns CR LF into LF and cuts numeric references to emoji to 16 bits.
 */
public final class RecordTap extends Tap {
  private final Map<String, Integer> positions = new HashMap<>();
  private final List<String> names;
  private final RowSink sink;
  private long count;

  /** Passes the named children of each such element to the sink. */
  public RecordTap(String element, List<String> names, RowSink sink) {
    super(element);
    this.names = names;
    this.sink = sink;
    names.forEach(name -> positions.put(name, positions.size()));
  }

  public long count() {
    return count;
  }

  @Override
  InputStream begin(InputStream reply) {
    count = 0;
    return new CarriageReturns(reply);
  }

  @Override
  void take(XMLStreamReader in) throws XMLStreamException {
    @Nullable String[] values = new String[names.size()];
    BitSet seen = new BitSet();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      // Every record starts with its type and Id, so a selected Id comes twice.
      Integer position = positions.get(in.getLocalName());
      Object value = value(in);
      if (position != null) {
        values[position] = value == null ? null : value.toString();
        seen.set(position);
      }
    }
    if (seen.isEmpty()) {
      // A nil record stands for an empty result.
      return;
    }
    if (seen.cardinality() < names.size()) {
      throw SalesforceFailure.broken(
          "a record lacks the field " + names.get(seen.nextClearBit(0)), null);
    }
    count++;
    sink.row(values);
  }

  /** The element's text, JSON if it has children, or null if it is empty. */
  private static @Nullable Object value(XMLStreamReader in) throws XMLStreamException {
    StringBuilder text = new StringBuilder(0);
    ObjectNode children = null;
    while (in.next() != XMLStreamConstants.END_ELEMENT) {
      if (in.isStartElement()) {
        children = children == null ? Json.MAPPER.createObjectNode() : children;
        addChild(children, in.getLocalName(), Json.MAPPER.valueToTree(value(in)));
      } else if (in.isCharacters()) {
        text.append(in.getTextCharacters(), in.getTextStart(), in.getTextLength());
      }
    }
    return children != null ? children : text.isEmpty() ? null : text.toString();
  }

  private static void addChild(ObjectNode parent, String name, JsonNode child) {
    JsonNode earlier = parent.get(name);
    if (earlier instanceof ArrayNode list) {
      list.add(child);
    } else {
      parent.set(name, earlier == null ? child : parent.arrayNode().add(earlier).add(child));
    }
  }

  /** Rewrites each literal CR in XML text as a reference, as a parser would read it as LF. */
  private static final class CarriageReturns extends InputStream {
    private static final byte[] REFERENCE = "&#13;".getBytes(UTF_8);

    private final InputStream in;
    private final byte[] raw = new byte[1 << 13];
    private final ByteBuffer ready = ByteBuffer.allocate(raw.length * REFERENCE.length).limit(0);
    // References are legal only between tags inside the root element.
    private boolean inTag;
    private int depth;
    private byte previous;

    CarriageReturns(InputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return fill() ? ready.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (!fill()) {
        return -1;
      }
      int count = Math.min(length, ready.remaining());
      ready.get(target, offset, count);
      return count;
    }

    private boolean fill() throws IOException {
      if (!ready.hasRemaining()) {
        int count = in.read(raw);
        ready.clear();
        for (int i = 0; i < count; i++) {
          accept(raw[i]);
        }
        ready.flip();
      }
      return ready.hasRemaining();
    }

    private void accept(byte next) {
      if (previous == '<') {
        depth += next == '/' ? -1 : next == '?' || next == '!' ? 0 : 1;
      } else if (inTag && previous == '/' && next == '>') {
        depth--;
      }
      inTag = next == '<' || (inTag && next != '>');
      previous = next;
      if (next == '\r' && !inTag && depth > 0) {
        ready.put(REFERENCE);
      } else {
        ready.put(next);
      }
    }
  }
}
