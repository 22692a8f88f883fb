import { isExported } from "../address";
import { exported } from "./exported";
import { served } from "./served";

export const api = isExported ? exported : served;
