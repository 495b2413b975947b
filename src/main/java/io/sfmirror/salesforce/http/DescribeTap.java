package io.sfmirror.salesforce.http;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Reads describes from a SOAP reply, and keeps only what sfmirror uses. That is a small part: the
 * rest is mostly picklist values and relationships.
 */
public final class DescribeTap extends Tap {
  private final List<ObjectDescription> describes = new ArrayList<>();

  public DescribeTap() {
    super("result");
  }

  public List<ObjectDescription> describes() {
    return describes;
  }

  /**
   * Leaves the stream as it is, so the XML parser turns CR LF into LF, which {@link RecordTap}
   * prevents. Checkpoints hold hashes of formulas that were read with LF.
   */
  @Override
  InputStream begin(InputStream reply) {
    describes.clear();
    return reply;
  }

  @Override
  void take(XMLStreamReader in) throws XMLStreamException {
    Map<String, String> object = new HashMap<>();
    List<FieldDescription> fields = new ArrayList<>();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      if (in.getLocalName().equals("fields")) {
        fields.add(field(in));
      } else {
        putText(in, object);
      }
    }
    String name = required(object, "name");
    describes.add(
        new ObjectDescription(
            name,
            object.getOrDefault("label", name),
            "true".equals(object.get("replicateable")),
            List.copyOf(fields)));
  }

  private static FieldDescription field(XMLStreamReader in) throws XMLStreamException {
    Map<String, String> field = new HashMap<>();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      putText(in, field);
    }
    String name = required(field, "name");
    return new FieldDescription(
        name,
        field.getOrDefault("label", name),
        required(field, "type").intern(),
        Integer.parseInt(field.getOrDefault("length", "0")),
        "true".equals(field.get("filterable")),
        "true".equals(field.get("calculated")),
        field.get("calculatedFormula"),
        field.get("compoundFieldName"));
  }

  /**
   * Reads an element to its end, and keeps its own text unless it is nil. Its children are skipped.
   */
  private static void putText(XMLStreamReader in, Map<String, String> values)
      throws XMLStreamException {
    String name = in.getLocalName();
    boolean nil = "true".equals(in.getAttributeValue(null, "nil"));
    StringBuilder text = new StringBuilder(0);
    int depth = 1;
    while (depth > 0) {
      in.next();
      if (in.isStartElement()) {
        depth++;
      } else if (in.isEndElement()) {
        depth--;
      } else if (in.isCharacters() && depth == 1) {
        text.append(in.getText());
      }
    }
    if (!nil) {
      values.put(name, text.toString());
    }
  }

  private static String required(Map<String, String> values, String name)
      throws XMLStreamException {
    String value = values.get(name);
    if (value == null) {
      throw new XMLStreamException("A describe lacks a " + name);
    }
    return value;
  }
}
