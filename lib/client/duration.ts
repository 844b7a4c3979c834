export { describeDuration } from "@/lib/model/common/describe-duration";
