package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Adds the objects that hold files to an org, and keeps their rows in step as Salesforce does. */
public class SampleFiles {
  private final SimulatedObject documents;
  private final SimulatedObject versions;
  private final SimulatedObject links;
  private final SimulatedObject attachments;

  /** The three for Salesforce Files have no delete log. */
  public SampleFiles(SimulatedOrg org) {
    documents =
        org.define(
            Describes.object("ContentDocument", "069", "Title:string:255")
                .put("replicateable", false));
    versions =
        org.define(
            Describes.object(
                    "ContentVersion",
                    "068",
                    "ContentDocumentId:reference",
                    "Title:string:255",
                    "PathOnClient:string:500",
                    "ContentUrl:url:255",
                    "ContentLocation:picklist:40",
                    "IsLatest:boolean",
                    "VersionData:base64")
                .put("replicateable", false));
    Stream.of("ContentSize:int", "Checksum:string:50")
        .map(Describes::readOnlyField)
        .forEach(versions::putField);
    links =
        org.define(
            Describes.bare(
                    "ContentDocumentLink",
                    "06A",
                    "Id:id",
                    "LinkedEntityId:reference",
                    "ContentDocumentId:reference",
                    "IsDeleted:boolean",
                    "SystemModstamp:datetime",
                    "ShareType:picklist:40")
                .put("replicateable", false)
                .put("undeletable", false));
    links.putField(
        Describes.lookup("LinkedEntityId", "Account")
            .put("createable", false)
            .put("updateable", false));
    attachments =
        org.define(Describes.object("Attachment", "00P", "Name:string:255", "Body:base64"));
    attachments.putField(Describes.lookup("ParentId", "Account"));
    attachments.putField(Describes.readOnlyField("BodyLength:int"));
  }

  /** Adds a document, and returns the Id of its one version. */
  public String upload(String name, FileBody body) {
    String id = addVersion(Map.of("Title", name, "PathOnClient", name));
    replace(id, body);
    return id;
  }

  String addVersion(Map<String, String> values) {
    Map<String, String> row = new HashMap<>(values);
    row.put(
        "ContentDocumentId", documents.insert(Map.of("Title", values.getOrDefault("Title", ""))));
    row.put("ContentLocation", "S");
    row.put("IsLatest", "true");
    return versions.insert(row);
  }

  /**
   * Changes a version's contents in place. ContentSize cannot hold 2 GB, and is then left empty.
   */
  public void replace(String version, FileBody body) {
    versions.putBody(
        version,
        "VersionData",
        body,
        Map.of(
            "ContentSize",
            body.size() > Integer.MAX_VALUE ? "" : String.valueOf(body.size()),
            "Checksum",
            body.digest("MD5")));
  }

  public String documentOf(String version) {
    return requireNonNull(requireNonNull(versions.rows.get(version)).get("ContentDocumentId"));
  }

  /** Attaches a version's document to a record, and returns the Id of the link. */
  public String share(String version, String record) {
    return links.insert(
        Map.of(
            "ContentDocumentId", documentOf(version), "LinkedEntityId", record, "ShareType", "V"));
  }

  /** Adds an Attachment, and returns its Id. */
  public String attach(String name, String record, FileBody body) {
    String id = attachments.insert(Map.of("Name", name, "ParentId", record));
    replaceAttachment(id, body);
    return id;
  }

  public void replaceAttachment(String id, FileBody body) {
    attachments.putBody(id, "Body", body, Map.of("BodyLength", String.valueOf(body.size())));
  }
}
