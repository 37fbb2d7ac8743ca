import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

interface Props extends ComponentProps<'button'> {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
}

export function IconButton({ icon: Icon, label, shortcut, className = '', ...button }: Props) {
  return (
    <button
      type="button"
      className={`button icon ${className}`}
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      {...button}
    >
      <Icon size={14} />
    </button>
  );
}
