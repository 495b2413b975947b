package io.sfmirror.salesforce.http;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Reads describes from a SOAP reply, and keeps only what sfmirror uses. That is a small part: the
 * rest is mostly flags and relationships.
 */
public final class DescribeTap extends Tap {
  private static final Pattern LENGTH = Pattern.compile("\\d{1,9}");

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
    Set<String> scopes = new HashSet<>();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      switch (in.getLocalName()) {
        case "fields" -> fields.add(field(in));
        case "supportedScopes" -> scopes.add(children(in).getOrDefault("name", ""));
        default -> putText(in, object);
      }
    }
    // A name that is missing is refused later, as an invalid one is, and for this object alone.
    String name = object.getOrDefault("name", "");
    describes.add(
        new ObjectDescription(
            name,
            object.getOrDefault("label", name),
            "true".equals(object.get("replicateable")),
            "true".equals(object.get("updateable")),
            scopes.containsAll(Set.of("scopingRule", "everything")),
            List.copyOf(fields)));
  }

  private static FieldDescription field(XMLStreamReader in) throws XMLStreamException {
    Map<String, String> field = new HashMap<>();
    List<FieldDescription.PicklistValue> picklist = new ArrayList<>();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      if (in.getLocalName().equals("picklistValues")) {
        picklist.add(picklistValue(children(in)));
      } else {
        putText(in, field);
      }
    }
    String name = field.getOrDefault("name", "");
    String length = field.getOrDefault("length", "");
    String relationship = field.get("relationshipName");
    String referenceTo = field.get("referenceTo");
    List<String> parents = referenceTo == null ? List.of() : List.of(referenceTo.split(" "));
    return new FieldDescription(
        name,
        field.getOrDefault("label", name),
        field.getOrDefault("type", "unnamed").intern(),
        LENGTH.matcher(length).matches() ? Integer.parseInt(length) : 0,
        "true".equals(field.get("filterable")),
        "true".equals(field.get("calculated")),
        field.get("calculatedFormula"),
        field.get("compoundFieldName"),
        "true".equals(field.get("formulaTreatNullNumberAsZero")),
        "true".equals(field.get("createable")) || "true".equals(field.get("updateable")),
        "true".equals(field.get("autoNumber")),
        relationship == null || parents.isEmpty()
            ? null
            : new FieldDescription.Lookup(relationship, parents),
        new FieldDescription.Notes(field.get("inlineHelpText"), parents, List.copyOf(picklist)),
        /* hashed= */ false);
  }

  private static FieldDescription.PicklistValue picklistValue(Map<String, String> entry) {
    String value = entry.getOrDefault("value", "");
    return new FieldDescription.PicklistValue(
        value, entry.getOrDefault("label", value), "true".equals(entry.get("active")));
  }

  private static Map<String, String> children(XMLStreamReader in) throws XMLStreamException {
    Map<String, String> values = new HashMap<>();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      putText(in, values);
    }
    return values;
  }

  /**
   * Reads an element to its end, and keeps its own text unless it is nil. Its children are skipped.
   * The texts of an element that repeats are joined by spaces.
   */
  private static void putText(XMLStreamReader in, Map<String, String> values)
      throws XMLStreamException {
    String name = in.getLocalName();
    boolean nil = "true".equals(in.getAttributeValue(null, "nil"));
    String text = ownText(in);
    if (!nil) {
      values.merge(name, text, (earlier, next) -> earlier + " " + next);
    }
  }
}
