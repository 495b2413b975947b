package io.sfmirror.privacy;

import io.sfmirror.privacy.Origin.Link;
import io.sfmirror.privacy.Origin.Rows;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The standard fields that repeat another field's value, where neither their describes nor their
 * names say so.
 */
final class KnownCopies {
  private static final String PEOPLES_EMAILS =
      "Contact.Email:email Lead.Email:email User.Email:email";

  // Each line has objects, their fields, and the origins. "=" stands for a plain copy, and "~" for
  // anything else. In an origin, "*" is the field's own name and "_" its own object, and a type
  // follows where it is not the field's own.
  private static final String TABLE =
      """
      Case ContactEmail,SuppliedEmail = Contact.Email:email
      Case ContactPhone,SuppliedPhone = Contact.Phone:phone
      Case ContactMobile = Contact.MobilePhone
      Case ContactFax = Contact.Fax
      Case SuppliedName = Contact.Name
      Case Comments = CaseComment.CommentBody
      CampaignMember Salutation,Name,FirstName,LastName,Title,Description = Contact.* Lead.*
      CampaignMember Email,Phone,Fax,MobilePhone,LeadSource = Contact.* Lead.*
      CampaignMember DoNotCall,HasOptedOutOfEmail,HasOptedOutOfFax = Contact.* Lead.*
      CampaignMember Street,City,State,PostalCode,Country = Contact.Mailing* Lead.*
      CampaignMember CompanyOrAccount = Account.Name Lead.Company
      Contact,Lead EmailBouncedReason ~ _.Email:email
      User Username = User.Email:email
      User Alias,CommunityNickname ~ User.Name
      Idea,IdeaComment CreatorName ~ User.Name User.CommunityNickname
      Idea,IdeaComment CreatorFullPhotoUrl = User.FullPhotoUrl
      Idea,IdeaComment CreatorSmallPhotoUrl = User.SmallPhotoUrl
      EmailMessage FromAddress,ValidatedFromAddress = EMAILS _.FromAddress:email
      EmailMessage ToAddress,CcAddress,BccAddress ~ EMAILS
      EmailMessage FromName ~ _.FromAddress:email Contact.Name Lead.Name User.Name
      EmailMessage Headers ~ _.FromAddress:email _.ToAddress _.CcAddress _.BccAddress _.FromName _.Subject
      EmailMessage Name ~ _.Subject
      EmailMessage TextBody,HtmlBody ~ _.TextBody _.HtmlBody
      EmailMessageRelation RelationAddress = EMAILS
      ContactPointEmail Name = _.EmailAddress:email
      ContactPointPhone Name,FormattedInternationalPhoneNumber,FormattedNationalPhoneNumber ~ _.TelephoneNumber:phone
      ContentDocument,ContentVersion,ContentNote Title,Description = ContentDocument.* ContentVersion.* ContentNote.*
      ContentVersion PathOnClient ~ _.Title
      ContentVersion,ContentNote VersionData,Content,TextPreview ~ ContentVersion.VersionData:base64 ContentNote.Content:base64
      Opportunity ExpectedRevenue ~ _.Amount
      OpportunityHistory StageName,Amount,ExpectedRevenue,CloseDate,Probability,ForecastCategory = Opportunity.*
      OpportunityHistory PrevAmount = Opportunity.Amount
      OpportunityHistory PrevCloseDate = Opportunity.CloseDate
      OpportunityLineItem Name ~ Opportunity.Name Product2.Name
      OpportunityLineItem,PricebookEntry ProductCode = Product2.*
      PricebookEntry Name = Product2.*
      """
          .replace("EMAILS", PEOPLES_EMAILS);

  private static final Map<String, List<String>> LINES_BY_FIELD = parse();

  /** Finds a field by its object and its name. */
  interface Finder {
    FieldRef find(String object, String name, String assumedType);
  }

  private KnownCopies() {}

  /** By {@code Object.Field}, the rest of its line. */
  private static Map<String, List<String>> parse() {
    Map<String, List<String>> lines = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    TABLE
        .lines()
        .map(line -> List.of(line.split(" ")))
        .forEach(
            words -> {
              for (String object : words.get(0).split(",", -1)) {
                Stream.of(words.get(1).split(","))
                    .forEach(
                        field -> lines.put(object + "." + field, words.subList(2, words.size())));
              }
            });
    return lines;
  }

  static Stream<Origin> originsOf(FieldRef field, Finder finder) {
    List<String> line = LINES_BY_FIELD.getOrDefault(field.toString(), List.of());
    return line.stream()
        .skip(1)
        .map(
            text -> {
              String[] parts = text.replace("*", field.name()).split("[.:]", -1);
              String type = parts.length > 2 ? parts[2] : field.type();
              boolean isSameRow = parts[0].equals("_");
              return new Origin(
                  isSameRow ? field.sibling(parts[1], type) : finder.find(parts[0], parts[1], type),
                  line.get(0).equals("=") ? Link.COPY : Link.MIXED,
                  isSameRow ? Rows.SAME : Rows.OTHER,
                  "shows");
            });
  }
}
