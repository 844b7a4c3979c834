export { describeDuration } from "@/lib/platform/describe-duration";
